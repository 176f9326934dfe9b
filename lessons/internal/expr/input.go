package expr

import (
	"net/http"

	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apitypes "k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// Variables holds the values that an expression can refer to, by name.
type Variables = map[string]any

// The names of the variables. [Input] describes their values.
const (
	Done   = "done"
	Failed = "failed"
	Output = "output"
	Order  = "order"
	Reply  = "reply"
	// Card is the text of one card of a sort. It is empty except while package check tests the sort's boxes.
	Card = "card"

	clusterVariable = hiddenPrefix + "cluster"
)

// Input is one learner's step at one moment.
type Input struct {
	View  observe.View
	World World
	// Done is true once the step is finished.
	Done bool
	// Output is what the step's latest shell line printed. Failed is that line's ID if the line failed.
	Output, Failed string
	// Order holds the IDs of the cards that will run, as the learner has arranged them.
	Order []string
	// Reply is the learner's latest answer to a question.
	Reply string
}

// World answers the questions that a view of the cluster cannot answer.
type World interface {
	// May asks RBAC whether a user has a permission.
	May(user string, permission observe.Permission) bool
	// IsNew reports whether an object was created during the step.
	IsNew(resource schema.GroupResource, namespace, name string, uid apitypes.UID) bool
	// LearnerFile returns a file in the learner's home. It returns nil if there is no such file.
	LearnerFile(name string) []byte
	// LessonFile returns a file in the lesson's folder.
	LessonFile(name string) (data []byte, found bool)
	// ScratchAPI returns the API server of a copy of the cluster, so that requests leave no trace in the learner's.
	ScratchAPI() (host string, transport http.RoundTripper)
}

// Variables returns what a [Program] needs to evaluate an expression for the input.
func (in Input) Variables() Variables {
	return Variables{
		clusterVariable: cluster{Val: types.NullValue, view: new(in.View), world: in.World},
		Done:            in.Done,
		Failed:          in.Failed,
		Output:          in.Output,
		Order:           in.Order,
		Card:            "",
		Reply:           in.Reply,
	}
}

// Holds evaluates a condition. A condition that cannot be evaluated is false, because conditions often read an
// object or a field that does not exist yet.
func Holds(condition play.Condition, variables Variables) bool {
	value, _ := condition.Eval(variables)
	return value == true
}
