package engine

import (
	"testing"

	"oplab/internal/lesson/play"
)

func TestAGoalSeesTheWorldOutsideTheCluster(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, `title: T
setup: |
  kubectl apply --server-side -f https://oplab.example/etcd/crds.yaml -f https://oplab.example/etcd/operator.yaml
  kubectl apply -f https://oplab.example/etcd/sample.yaml
steps:
  - {id: s, phase: try, title: T, text: T, lab: {}, solution: x,
     goals: [{say: S, check: "outside('etcd/').exists(v, v.contains('price'))"}]}
`)
	p.enter("kubectl exec $(kubectl get pods -l app=etcd -o name | head -1) -- etcdctl put price 10")
	if !p.progress().Done {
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
    predict:
      run: kubectl delete cm a
      options:
        - {id: a, say: A, right: true, check: 'true', feedback: F}
        - {id: b, say: B, check: 'false', feedback: F}
    goals: [{say: It is back, check: "found('cm/a')", once: true}]
    buttons: [{id: back, label: B, run: kubectl create configmap a}]
`)
	p.do(play.Choose, "b").do(play.Commit).settle()
	if p.progress().Done || !p.missed["s"] {
		t.Errorf("missed is %v: %s", p.missed, p.report())
	}
	p.do(play.Press, "back").settle()
	if !p.progress().Done {
		t.Error(p.report())
	}
}
func TestADrillFinishesNoStep(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "one")
	p.RunDrill(play.Script{Word: play.Word{Value: "kubectl create configmap one"}})
	p.settle()
	if p.progress().Done || p.reopened(p.lesson).progress().Done {
		t.Error("an idle learner has finished the step")
	}
	p.enter("kubectl label configmap one seen=yes")
	if !p.progress().Done {
		t.Error("the goal is not met once the learner has acted")
	}
}
