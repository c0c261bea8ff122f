// Package poolwright says what a GPU training cluster will do and cost, before you create it.
//
// [Read] turns manifests, job tables and typed objects into a [Scenario], whose methods are most of the verbs.
// [Tune] and [ExportFiles] take the inputs themselves, and [Metrics] streams GPU metrics.
//
// Every call takes a context, and ends soon after that does. Bad input gives an [*InputError]. In results, an
// absent number is a nil pointer and absent text is empty; "cpu" is in thousandths, and other resources are in
// whole units.
//
// The package links libpoolwright, which it finds with pkg-config.
package poolwright
