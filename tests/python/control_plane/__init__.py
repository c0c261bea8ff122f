"""Holds poolwright to a real kube-apiserver and kube-scheduler. docs/fidelity.md gives the method."""
