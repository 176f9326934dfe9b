package engine

import (
	"testing"

	"oplab/internal/lesson/play"
)

func TestAGoalSeesTheWorldOutsideTheCluster(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, `title: T
setup: kubectl apply --server-side -f https://oplab.example/etcd/crds.yaml -f https://oplab.example/etcd/operator.yaml && kubectl apply -f https://oplab.example/etcd/sample.yaml
steps:
  - {id: s, phase: try, title: T, text: T, lab: {}, solution: x, goals: [{say: S, check: "outside('etcd/').exists(v, v.contains('price'))"}]}
`)
	if p.enter("kubectl exec $(kubectl get pods -l app=etcd -o name | head -1) -- etcdctl put price 10"); !p.progress().Done {
		t.Error(p.report())
	}
}

func TestAGoalIsNotMetBeforeItsPrediction(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, `title: T
setup: kubectl create configmap a
steps:
  - id: s
    phase: predict
    title: T
    text: T
    predict: {run: kubectl delete cm a, options: [{id: a, say: A, right: true, check: 'true', feedback: F}, {id: b, say: B, check: 'false', feedback: F}]}
    goals: [{say: It is back, check: "found('cm/a')", once: true}]
    buttons: [{id: back, label: B, run: kubectl create configmap a}]
`)
	if p.do(play.Choose, "b").do(play.Commit).settle(); p.progress().Done || !p.missed["s"] {
		t.Errorf("missed is %v: %s", p.missed, p.report())
	}
	if p.do(play.Press, "back").settle(); !p.progress().Done {
		t.Error(p.report())
	}
}
func TestADrillFinishesNoStep(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one")
	p.RunDrill(play.Script{Word: play.Word{Value: "kubectl create configmap one"}})
	if p.settle(); p.progress().Done || p.reopened(p.lesson).progress().Done {
		t.Error("an idle learner has finished the step")
	}
	if p.enter("kubectl label configmap one seen=yes"); !p.progress().Done {
		t.Error("the goal is not met once the learner has acted")
	}
}
