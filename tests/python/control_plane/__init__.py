"""Holds poolwright to a real kube-apiserver and kube-scheduler. docs/control-plane.md gives the method."""
