package certmanager

import (
	"crypto/x509"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

// After each failed issuance, the delay before the next attempt doubles, between these bounds.
const (
	firstRetry = time.Hour
	lastRetry  = 32 * time.Hour
)

// pass holds the state of one reconcile of a Certificate. Its steps change next.Status, and save writes that status.
type pass struct {
	c          *loop.Context
	cert, next *certificate
	secret     *corev1.Secret
	// issued is the certificate that is in the Secret now, if there is one.
	issued   *x509.Certificate
	requests []*request
}

// reconcileCertificate compares the Secret with the spec. If they differ, it sets the Issuing
// condition. Later passes then issue a certificate step by step, and remove the condition at the end.
func reconcileCertificate(c *loop.Context, cert *certificate) (loop.Result, error) {
	if cert.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	p := &pass{
		c:        c,
		cert:     cert,
		next:     new(*cert),
		secret:   object.Get[corev1.Secret](c, cert.Namespace, cert.Spec.SecretName),
		requests: object.Owned[request](c, cert.UID),
	}
	if p.secret != nil {
		// The error is not needed here, because findMismatch reports a certificate that cannot be parsed.
		p.issued, _ = x509.ParseCertificate(pki.Decode(p.secret.Data[corev1.TLSCertKey]))
	}
	mismatch := p.findMismatch()
	p.reportReadiness(mismatch)
	if cert.Status.Conditions.Is(issuing) {
		// An earlier reconcile has started an issuance.
		return p.issue()
	}

	if mismatch != nil && mismatch.reason == expired {
		mismatch = nil // An expired certificate is not ready, but only the renewal time starts an issuance.
	}
	renewal := p.next.Status.RenewalTime.Time
	if mismatch == nil && !renewal.IsZero() && !renewal.After(c.Now()) {
		message := fmt.Sprintf("Renewing certificate as renewal was scheduled at %s", renewal.UTC())
		mismatch = &issueReason{"Renewing", message, "renewal due"}
	}
	switch wait := p.backOff(); {
	case mismatch == nil:
		// The Secret holds a certificate that matches the spec.
		return p.settle()
	case !p.ownsSecret():
		// Two Certificates would replace each other's certificate without end.
		return kit.Wait("its Secret", "another's"), p.save()
	case wait > 0:
		// The last issuance failed, and an immediate retry could overload the issuer.
		result := kit.Wait("a certificate", "a failure")
		result.RequeueAfter = wait
		return result, p.save()
	}

	c.Log("info", "Certificate must be re-issued",
		"key", cert.Namespace+"/"+cert.Name, "reason", mismatch.reason, "message", mismatch.message)
	p.setCondition(kit.When(issuing, true, mismatch.reason, mismatch.message))
	err := p.save()
	if err == nil {
		c.From("cert-manager-certificates-trigger").Event(cert, issuing, "%s", mismatch.message)
	}
	return kit.Act("a certificate", mismatch.brief, "issue", "patch status", "began to issue one", err)
}

func (p *pass) reportReadiness(mismatch *issueReason) {
	status := &p.next.Status
	status.NotBefore = metav1.Time{}
	status.NotAfter = metav1.Time{}
	status.RenewalTime = metav1.Time{}
	if p.issued != nil {
		status.NotBefore.Time = p.issued.NotBefore
		status.NotAfter.Time = p.issued.NotAfter
		status.RenewalTime.Time = p.cert.Spec.renewalTime(p.issued)
	}
	if mismatch != nil {
		p.setCondition(kit.When(ready, false, mismatch.reason, mismatch.message))
	} else {
		p.setCondition(kit.When(ready, true, ready, "Certificate is up to date and has not expired"))
	}
}

// settle deletes temporary keys and old requests, and sets a timer for the next renewal.
func (p *pass) settle() (loop.Result, error) {
	p.next.Status.NextPrivateKeySecretName = ""
	if err := p.save(); err != nil {
		return loop.Result{}, err
	}
	for _, key := range p.keySecrets() {
		if err := p.c.Delete(key); err != nil {
			return loop.Result{}, err
		}
	}
	slices.SortFunc(p.requests, func(a, b *request) int { return revisionOf(a) - revisionOf(b) })
	limit := max(1, ptr.Deref(p.cert.Spec.RevisionHistoryLimit, 1))
	for _, old := range p.requests[:max(0, len(p.requests)-limit)] {
		p.c.Log("info", "garbage collecting old certificate request revision",
			"key", p.cert.Namespace+"/"+p.cert.Name, "related_resource_name", old.Name)
		if err := p.c.Delete(old); err != nil {
			return loop.Result{}, err
		}
	}
	result := kit.NothingToDo("a certificate", "a valid one")
	if !p.next.Status.Conditions.Is(ready) {
		result = kit.NothingToDo("no renewal", "an expired one")
	}
	result.RequeueAfter = p.next.Status.RenewalTime.Sub(p.c.Now())
	if p.next.Status.RenewalTime.IsZero() {
		// Renewal is off, so the next change is the expiry.
		result.RequeueAfter = p.issued.NotAfter.Sub(p.c.Now())
	}
	data := p.secret.Data
	return result, p.store(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], data[caKey])
}

// backOff returns how long to wait after a failure. A change of spec ends the wait.
func (p *pass) backOff() time.Duration {
	status := p.cert.Status
	failed := p.request(status.Revision + 1)
	if status.LastFailureTime.IsZero() || failed != nil && len(p.cert.Spec.differences(failed)) > 0 {
		return 0
	}
	delay := loop.Backoff(firstRetry, lastRetry, status.FailedIssuanceAttempts-1)
	return status.LastFailureTime.Add(delay).Sub(p.c.Now())
}

// ownsSecret reports whether this Certificate may write its Secret. If several Certificates name the same Secret,
// it belongs to the Certificate that wrote it last, or else to the oldest.
func (p *pass) ownsSecret() bool {
	sharing := slices.DeleteFunc(object.List[certificate](p.c, p.cert.Namespace), func(other *certificate) bool {
		return other.Spec.SecretName != p.cert.Spec.SecretName
	})
	slices.SortStableFunc(sharing, func(a, b *certificate) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	last := slices.IndexFunc(sharing, func(other *certificate) bool {
		return p.secret != nil && other.Name == p.secret.Annotations[annotationCertificate]
	})
	return len(sharing) == 0 || sharing[max(0, last)].UID == p.cert.UID
}

func (p *pass) setCondition(condition metav1.Condition) {
	name := p.cert.Namespace + "/" + p.cert.Name
	switch old := p.next.Status.Conditions.Get(condition.Type).Status; old {
	case condition.Status:
		// The status stays the same, so there is nothing to log.
	case "":
		p.c.Log("info", "Setting lastTransitionTime for Certificate condition",
			"logger", "cert-manager", "certificate", name, "condition", condition.Type)
	default:
		p.c.Log("info", "Found status change for Certificate condition; setting lastTransitionTime",
			"logger", "cert-manager", "certificate", name, "condition", condition.Type,
			"oldStatus", string(old), "status", string(condition.Status))
	}
	p.next.Status.Conditions.SetObserved(p.c, p.cert, condition)
}

func (p *pass) save() error { return p.c.UpdateStatus(p.cert, p.next) }

// request returns the Certificate's request for a revision, or nil.
func (p *pass) request(revision int) *request {
	if i := slices.IndexFunc(p.requests, func(r *request) bool { return revisionOf(r) == revision }); i >= 0 {
		return p.requests[i]
	}
	return nil
}

func revisionOf(r *request) int {
	revision, _ := strconv.Atoi(r.Annotations[annotationRevision])
	return revision
}
