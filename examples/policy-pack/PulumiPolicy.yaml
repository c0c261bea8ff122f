runtime: python
version: 0.1.0
description: poolwright's checks of GPU pools and pods, with a budget
