package celsize

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/mutation"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"
)

// extraCost returns the number of a value's parts beyond [smallSize], so a small value costs the same as in Kubernetes.
// It stops counting above the cost limit of one expression.
func extraCost(value ref.Val) uint64 {
	var count partCount
	count.add(value)
	return uint64(max(count, smallSize) - smallSize)
}

// partCount counts the parts of values as if they shared nothing. A part is a list, a map, a scalar or ten characters.
type partCount int

func (n *partCount) isFull() bool { return *n > celconfig.PerCallLimit+smallSize }

// add counts a CEL value, or the plain Go value that is inside a mutation's object.
func (n *partCount) add(value any) {
	if *n++; n.isFull() {
		return
	}
	switch value := value.(type) {
	case string:
		*n += partCount(len(value) / 10)
	case types.String:
		*n += partCount(len(value) / 10)
	case types.Bytes:
		*n += partCount(len(value) / 10)
	case *types.Optional:
		if value.HasValue() {
			n.add(value.GetValue())
		}
	case *mutation.JSONPatchVal:
		n.add(value.Path + value.From)
		n.add(value.Val)
	case *dynamic.ObjectVal:
		n.add(value.Value())
	case []any:
		for _, item := range value {
			n.add(item)
		}
	case map[string]any:
		for key, item := range value {
			n.add(key)
			n.add(item)
		}
	case []ref.Val:
		n.add(types.NewRefValList(types.DefaultTypeAdapter, value))
	case map[ref.Val]ref.Val:
		n.add(types.NewRefValMap(types.DefaultTypeAdapter, value))
	case traits.Iterable:
		entries, isMap := value.(traits.Mapper)
		for it := value.Iterator(); !n.isFull() && it.HasNext() == types.True; {
			item := it.Next()
			n.add(item)
			if isMap {
				n.add(entries.Get(item))
			}
		}
	}
}
