package poolwright

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// optionsIn gives the tagged fields of a struct that are not zero, as the library takes them.
func optionsIn(options reflect.Value) fields {
	set := fields{}
	for _, field := range reflect.VisibleFields(options.Type()) {
		name, value := field.Tag.Get("option"), options.FieldByIndex(field.Index)
		if name == "" || value.IsZero() {
			continue
		}
		switch typed := value.Interface().(type) {
		case *time.Duration:
			if strings.HasSuffix(name, "_seconds") { // Only these take a fraction.
				set[name] = typed.Seconds()
			} else {
				set[name] = int64(typed.Round(time.Second) / time.Second)
			}
		case time.Time:
			if !typed.IsZero() {
				set[name] = strconv.FormatInt(typed.Unix(), 10)
			}
		default:
			set[name] = typed
		}
	}
	return set
}

// encode takes a struct of options, or fields. It fails only on a number that is not finite.
func encode(options any) ([]byte, error) {
	if value := reflect.ValueOf(options); value.Kind() == reflect.Struct {
		options = optionsIn(value)
	}
	text, err := json.Marshal(options)
	if err != nil {
		return nil, refusal("bad-option", err.Error(), "give a finite number")
	}
	return text, nil
}
