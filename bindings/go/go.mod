module poolwright

go 1.19
