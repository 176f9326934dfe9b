package certmanager

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// signerNames are the real program's controllers for each type of issuer. All five look at every request.
var signerNames = []string{"acme", "ca", "selfsigned", "vault", "venafi"}

const signerComponent = "cert-manager-certificaterequests-issuer-"

// signing holds the state of one reconcile of a CertificateRequest.
type signing struct {
	c       *loop.Context
	r, next *request
}

// reconcileRequest approves a request, waits for its issuer, and signs the request. A problem here is reported
// only on the request. The Certificate that owns the request only says that it is not ready.
func reconcileRequest(c *loop.Context, r *request) (loop.Result, error) {
	s := &signing{c, r, new(*r)}
	ref := r.Spec.IssuerRef.withDefaults()
	conditions := r.Status.Conditions
	switch {
	case ref.Group != group.Group:
		return loop.Result{}, nil // Some other project's controller may know that issuer.
	case conditions.Is(ready):
		return kit.NothingToDo("a signature", "signed"), nil
	case !r.Status.FailureTime.IsZero():
		return kit.NothingToDo("a signature", "a failure"), nil
	case conditions.Is(denied):
		return s.fail(denied, "The CertificateRequest was denied by an approval controller")
	case !conditions.Is(approved):
		return s.approve(ref)
	}

	from := object.Get[issuer](c, r.Namespace, ref.Name)
	namespace := r.Namespace
	if ref.Kind == "ClusterIssuer" {
		from = (*issuer)(object.Get[clusterIssuer](c, "", ref.Name))
		namespace = c.Flag("cluster-resource-namespace")
	}
	switch {
	case from == nil:
		message := fmt.Sprintf("Referenced %q not found: %s.%s %q not found",
			ref.Kind, strings.ToLower(ref.Kind), ref.Group, ref.Name)
		return s.markPending("IssuerNotFound", message, signerNames...)
	case !from.Status.Conditions.Is(ready):
		return s.markPending("IssuerNotReady", "Referenced issuer does not have a Ready status condition",
			from.signerName())
	}
	return s.sign(from, namespace)
}

func (s *signing) approve(ref issuerRef) (loop.Result, error) {
	const message = "Certificate request has been approved by cert-manager.io"
	signers := schema.GroupResource{Group: group.Group, Resource: "signers"}
	if s.c.Can("approve", signers, s.r.Namespace, strings.ToLower(ref.Kind)+"s.cert-manager.io/*") != nil {
		const refusal = `admission webhook "webhook.cert-manager.io" denied the request: status.conditions: ` +
			`Forbidden: user %q does not have permissions to set approved/denied conditions for issuer %v`
		return loop.Result{}, fmt.Errorf(refusal, s.r.Spec.Username, s.r.Spec.IssuerRef)
	}
	err := s.report(kit.When(approved, true, "cert-manager.io", message))
	if err == nil {
		s.recordEvents("WaitingForApproval", "Not signing CertificateRequest until it is Approved", signerNames...)
		s.c.From("cert-manager-certificaterequests-approver").Event(s.r, "cert-manager.io", message)
	}
	return kit.Act("approval", "none", "approve", "patch status", "approved "+s.r.Name, err)
}

// markPending marks the request as pending. It records Events only if the message has changed.
func (s *signing) markPending(reason, message string, signers ...string) (loop.Result, error) {
	isNew := s.r.Status.Conditions.Get(ready).Message != message
	err := s.report(kit.When(ready, false, "Pending", message))
	if err == nil && isNew {
		s.recordEvents(reason, message, signers...)
	}
	return kit.Wait("an issuer", "none ready"), err
}

func (s *signing) fail(reason, message string) (loop.Result, error) {
	s.next.Status.FailureTime = s.c.Timestamp()
	return loop.Result{}, s.report(kit.When(ready, false, reason, message))
}

func (s *signing) report(condition metav1.Condition) error {
	if s.r.Status.Conditions.Get(condition.Type).Status == metav1.ConditionStatus("") {
		s.c.Log("info", "Setting lastTransitionTime for CertificateRequest condition",
			"logger", name, "certificateRequest", s.r.Namespace+"/"+s.r.Name, "condition", condition.Type)
	}
	s.next.Status.Conditions.Set(s.c, condition)
	return s.c.Patch(s.r, s.next, "status")
}

func (s *signing) recordEvents(reason, message string, signers ...string) {
	for _, signer := range signers {
		s.c.From(signerComponent+signer).Event(s.r, reason, "%s", message)
	}
}
