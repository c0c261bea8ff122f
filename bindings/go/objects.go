package poolwright

import "strconv"

// Typed shorthand for the commonest manifests. A quantity is Kubernetes text, such as "500m" or "13Gi".

// Workload is identical pods that run at the same time. Requests are for each pod.
type Workload struct {
	Name         string
	Namespace    string
	Replicas     int64 // 0 stands for 1.
	CPU          string
	Memory       string
	GPUs         int64
	GPUModels    []string          // The accelerators that will do, by any name.
	Resources    map[string]string // Any others.
	NodeSelector map[string]string
	Requirements []Requirement // Required node affinity.
	Tolerations  []Toleration
	Labels       map[string]string
	Priority     int32
	Gang         bool // Whether its pods are placed all together or not at all.
}

// NodePool is the nodes that Karpenter may buy. With no requirements, that is the whole catalog.
type NodePool struct {
	Name         string
	Requirements []Requirement
	Labels       map[string]string
	Taints       []Taint
	Limits       map[string]string
	Weight       int64
}

// NodeGroup is nodes of one shape: a GKE node pool, an EKS node group or an AKS agent pool.
type NodeGroup struct {
	Name         string
	InstanceType string
	Accelerator  string // What is attached to an N1 machine: "V100:2".
	MinNodes     int64
	MaxNodes     int64 // At least 1.
	Spot         bool
	Zones        []string
	Labels       map[string]string
	Taints       []Taint
}

type fields = map[string]any

// given leaves out empty text, which the library would take for a value.
func given(all fields) fields {
	for key, value := range all {
		if value == "" {
			delete(all, key)
		}
	}
	return all
}

func each[T any](items []T, write func(T) fields) []fields {
	written := make([]fields, len(items))
	for k, item := range items {
		written[k] = write(item)
	}
	return written
}

func manifest(version, kind string, metadata, spec fields) (source, error) {
	return object{fields{"apiVersion": version, "kind": kind, "metadata": given(metadata), "spec": given(spec)}}.source()
}

func requirementFields(r Requirement) fields {
	return fields{"key": r.Key, "operator": r.Operator, "values": r.Values, "minValues": r.MinValues}
}

func taintFields(t Taint) fields {
	if t.Effect == "" {
		t.Effect = "NoSchedule"
	}
	return fields{"key": t.Key, "value": t.Value, "effect": t.Effect}
}

func tolerationFields(t Toleration) fields {
	operator := "Equal"
	if t.Value == "" {
		operator = "Exists"
	}
	return given(fields{"key": t.Key, "operator": operator, "value": t.Value, "effect": t.Effect})
}

func (w Workload) source() (source, error) {
	// A limit stands for a request of the same size, and devices must be given as limits.
	limits := given(fields{"cpu": w.CPU, "memory": w.Memory, "nvidia.com/gpu": w.GPUs})
	for name, amount := range w.Resources {
		limits[name] = amount
	}
	pod := fields{
		"containers":   []fields{{"resources": fields{"limits": limits}}},
		"nodeSelector": w.NodeSelector,
		"tolerations":  each(w.Tolerations, tolerationFields),
		"priority":     w.Priority,
	}
	required := each(w.Requirements, requirementFields)
	if len(w.GPUModels) > 0 {
		required = append(required, fields{"key": "poolwright/accelerator", "operator": "In", "values": w.GPUModels})
	}
	if len(required) > 0 {
		terms := fields{"nodeSelectorTerms": []fields{{"matchExpressions": required}}}
		pod["affinity"] = fields{"nodeAffinity": fields{"requiredDuringSchedulingIgnoredDuringExecution": terms}}
	}
	labels := fields{}
	for key, value := range w.Labels {
		labels[key] = value
	}
	if w.Gang {
		labels["scheduling.x-k8s.io/pod-group"] = w.Name
	}
	if w.Replicas == 0 {
		w.Replicas = 1
	}
	template := fields{"metadata": fields{"labels": labels}, "spec": pod}
	return manifest("batch/v1", "Job", fields{"name": w.Name, "namespace": w.Namespace},
		fields{"parallelism": w.Replicas, "template": template})
}

func (p NodePool) source() (source, error) {
	node := fields{"requirements": each(p.Requirements, requirementFields), "taints": each(p.Taints, taintFields)}
	template := fields{"metadata": fields{"labels": p.Labels}, "spec": node}
	return manifest("karpenter.sh/v1", "NodePool", fields{"name": p.Name},
		fields{"template": template, "limits": p.Limits, "weight": p.Weight})
}

func (g NodeGroup) source() (source, error) {
	if g.MaxNodes == 0 {
		return source{}, refusal("missing-field", "the NodeGroup "+strconv.Quote(g.Name)+" may have no nodes", "set MaxNodes")
	}
	return manifest("poolwright/v1", "NodeGroup", fields{"name": g.Name}, fields{
		"instanceType": g.InstanceType,
		"accelerator":  g.Accelerator,
		"minNodes":     g.MinNodes,
		"maxNodes":     g.MaxNodes,
		"spot":         g.Spot,
		"zones":        g.Zones,
		"labels":       g.Labels,
		"taints":       each(g.Taints, taintFields),
	})
}
