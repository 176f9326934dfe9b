package board

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
)

const (
	// maxTiles is how many of a lane's pods are drawn on one node. The rest are counted by state.
	maxTiles = 4
	// maxOwnerDepth limits how many levels of owner references are followed from an owner down to its pods.
	maxOwnerDepth = 4
)

// Node is one row of the lowest band. The row without a Name holds the pods that are not scheduled.
type Node struct {
	Name                 string
	ControlPlane, Closed bool
	// Cells has one entry for each open lane.
	Cells []Cell
}

// Cell is one lane's pods on one node.
type Cell struct {
	Tiles  []Tile
	Counts []Count
}

// Count stands for several pods in the same state.
type Count struct {
	Pods int
	Word string
}

// Look is how a pod's tile is drawn.
type Look string

// The looks of a pod.
const (
	Running     Look = "running"
	Creating    Look = "creating"
	Terminating Look = "terminating"
	Crashed     Look = "crashed"
	Completed   Look = "completed"
)

// Tile is a pod.
type Tile struct {
	UID string
	object.Ref
	Look Look
	// Word is the pod's STATUS in kubectl, or "Not ready" while the pod runs but fails its readiness probe.
	Word    string
	Primary bool
	// Runs is true for a pod that runs the lane's operator.
	Runs bool
}

// Empty reports whether the board shows no pod on the node.
func (n Node) Empty() bool {
	return !slices.ContainsFunc(n.Cells, func(c Cell) bool { return len(c.Tiles)+len(c.Counts) > 0 })
}

func buildNodes(view *observe.View, lanes []*Lane) []Node {
	var rows []Node
	for _, node := range object.List[corev1.Node](view, "") {
		_, controlPlane := node.Labels["node-role.kubernetes.io/control-plane"]
		rows = append(rows, Node{Name: node.Name, ControlPlane: controlPlane, Closed: node.Spec.Unschedulable})
	}
	rows = append(rows, Node{})
	// A pod is drawn only once, although a step may name both its owner and the kind that it operates.
	drawn := map[string]bool{}
	isDrawn := func(t Tile) bool {
		was := drawn[t.UID]
		drawn[t.UID] = true
		return was
	}
	for _, lane := range lanes {
		tiles := lane.tilesByNode(view, lane.drawsOperator(lanes))
		for i := range rows {
			cell := newCell(slices.DeleteFunc(tiles[rows[i].Name], isDrawn))
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return slices.DeleteFunc(rows, func(n Node) bool { return (n.ControlPlane || n.Name == "") && n.Empty() })
}

// drawsOperator reports whether this lane shows its operator's pods. If several lanes share those pods, the current
// lane shows them, or else the first lane.
func (l *Lane) drawsOperator(lanes []*Lane) bool {
	if l.operator == nil {
		return false
	}
	sharing := slices.DeleteFunc(slices.Clone(lanes), func(other *Lane) bool {
		return other.operator == nil || !slices.Equal(other.operator.pods, l.operator.pods)
	})
	return l == sharing[max(0, slices.IndexFunc(sharing, func(other *Lane) bool { return other.Current }))]
}

func (l *Lane) tilesByNode(view *observe.View, withOperator bool) map[string][]Tile {
	var pods []*corev1.Pod
	if l.root != nil {
		pods = podsUnder(view, l.root, maxOwnerDepth)
	}
	// A new pod goes last, so that the others keep their places.
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	var operatorPods []*corev1.Pod
	if withOperator {
		operatorPods = l.operator.pods
	}
	tiles := map[string][]Tile{}
	for _, pod := range slices.Concat(pods, operatorPods) {
		tile := tileOf(pod)
		tile.Runs = slices.Contains(operatorPods, pod)
		tiles[pod.Spec.NodeName] = append(tiles[pod.Spec.NodeName], tile)
	}
	return tiles
}

func podsUnder(r object.Reader, o *object.Object, depth int) (pods []*corev1.Pod) {
	if o.Resource == object.ResourceOf[corev1.Pod]() {
		return []*corev1.Pod{object.As[corev1.Pod](o)}
	}
	for _, child := range r.Dependents(o.UID) {
		if depth > 0 && controls(o.UID, child) {
			pods = append(pods, podsUnder(r, child, depth-1)...)
		}
	}
	return pods
}

func controls(owner types.UID, child *object.Object) bool {
	ref := child.Controller()
	return ref != nil && ref.UID == owner
}

func tileOf(pod *corev1.Pod) Tile {
	t := Tile{
		UID: string(pod.UID),
		Ref: object.Ref{
			Resource:  object.ResourceOf[corev1.Pod](),
			Kind:      "Pod",
			Namespace: pod.Namespace,
			Name:      pod.Name,
		},
		Word:    podstate.StatusText(pod),
		Primary: pod.Labels["role"] == "primary",
	}
	switch {
	case pod.DeletionTimestamp != nil:
		t.Look = Terminating
		t.Word = "Terminating"
	case pod.Status.Phase == corev1.PodSucceeded:
		t.Look = Completed
	case podstate.Ready(pod):
		t.Look = Running
	case strings.Contains(t.Word, "Err") || strings.Contains(t.Word, "BackOff"):
		t.Look = Crashed
	case t.Word == "Running":
		t.Look = Creating
		t.Word = "Not ready"
	case pod.Spec.NodeName != "":
		t.Look = Creating
		t.Word = "Creating"
	default:
		t.Look = Creating
	}
	return t
}

// newCell draws the pods that need attention. It only counts the completed pods and, if there are many pods, the
// ordinary running pods.
func newCell(tiles []Tile) Cell {
	ordinary := func(t Tile) bool { return t.Look == Running && !t.Primary && !t.Runs }
	live := slices.DeleteFunc(slices.Clone(tiles), func(t Tile) bool { return t.Look == Completed })
	crowded := len(slices.DeleteFunc(live, func(t Tile) bool { return t.Runs || t.Look == Terminating })) > maxTiles

	var cell Cell
	counts := map[string]int{}
	for _, t := range tiles {
		isFull := len(cell.Tiles) >= 2*maxTiles
		isCrowdedOut := crowded && (ordinary(t) || len(cell.Tiles) >= maxTiles && !t.Runs)
		if t.Look == Completed || isCrowdedOut || isFull {
			counts[t.Word]++
		} else {
			cell.Tiles = append(cell.Tiles, t)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		cell.Counts = append(cell.Counts, Count{counts[word], word})
	}
	return cell
}

var templateHash = regexp.MustCompile(`-[bcdf4-9]{6,10}-([a-z0-9]{5})\b`)

// Shorten leaves the template hash out of the names of a Deployment's pods: shop-…x7k2p.
func Shorten(text string) string { return templateHash.ReplaceAllString(text, "-…$1") }
