package admit_test

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/store"
)

// labellers is a fake pod. Its webhook at the path /NAME gives an object the label NAME.
type labellers struct {
	registry.Pods
	calls []string
}

func (l *labellers) CallWebhook(
	_ types.UID, path string, _ []byte, _ *admissionv1.AdmissionRequest,
) (*admissionv1.AdmissionResponse, error) {
	l.calls = append(l.calls, path[1:])
	patch := `[{"op":"add","path":"/metadata/labels` + path + `","value":"yes"}]`
	return &admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(patch)}, nil
}

func TestAWebhookIsCalledAgainOnlyIfItAsksAndMissedAChange(t *testing.T) {
	const again, once = registrationv1.IfNeededReinvocationPolicy, registrationv1.NeverReinvocationPolicy
	for _, test := range []struct {
		first, second registrationv1.ReinvocationPolicyType
		label, want   string
	}{
		{once, once, "other", "a b"},
		{again, again, "other", "a b a"},
		{once, again, "other", "a b"},
		{again, again, "b", "a b"}, // The object already has the second webhook's label, so that call changes nothing.
	} {
		hook := func(name string, policy registrationv1.ReinvocationPolicyType) registrationv1.MutatingWebhook {
			return registrationv1.MutatingWebhook{
				Name:                    name + ".example.com",
				ReinvocationPolicy:      &policy,
				AdmissionReviewVersions: []string{"v1"},
				SideEffects:             new(registrationv1.SideEffectClassNone),
				ClientConfig: registrationv1.WebhookClientConfig{
					Service: &registrationv1.ServiceReference{
						Namespace: "default",
						Name:      "hooks",
						Path:      new("/" + name),
					},
				},
				Rules: []registrationv1.RuleWithOperations{{
					Operations: []registrationv1.OperationType{"CREATE"},
					Rule: registrationv1.Rule{
						APIGroups:   []string{""},
						APIVersions: []string{"v1"},
						Resources:   []string{"configmaps"},
					},
				}},
			}
		}
		cluster := loop.New(&loop.System{}, &registry.Backend{Store: store.New(), Chance: chance.New(1)})
		pod := &labellers{}
		cluster.Pods = pod
		named := metav1.ObjectMeta{
			Namespace: "default",
			Name:      "hooks",
			Labels:    map[string]string{discoveryv1.LabelServiceName: "hooks", test.label: "yes"},
		}
		admitted := &corev1.ConfigMap{ObjectMeta: named}
		for _, obj := range []metav1.Object{
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default"}},
			&corev1.Service{ObjectMeta: named, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443}}}},
			&discoveryv1.EndpointSlice{
				ObjectMeta:  named,
				AddressType: "IPv4",
				Ports:       []discoveryv1.EndpointPort{{Port: new(int32(443))}},
				Endpoints: []discoveryv1.Endpoint{
					{Addresses: []string{"10.0.0.1"}, TargetRef: &corev1.ObjectReference{}},
				},
			},
			&registrationv1.MutatingWebhookConfiguration{
				ObjectMeta: metav1.ObjectMeta{Name: "hooks"},
				Webhooks:   []registrationv1.MutatingWebhook{hook("a", test.first), hook("b", test.second)},
			},
			admitted,
		} {
			if err := cluster.As(apiserver.Admin, "test").Create(obj); err != nil {
				t.Fatal(err)
			}
		}
		got := strings.Join(pod.calls, " ")
		if got != test.want || admitted.Labels["a"] != "yes" || admitted.Labels["b"] != "yes" {
			t.Errorf("%+v: the calls were %q, and the labels are %v", test, got, admitted.Labels)
		}
	}
}
