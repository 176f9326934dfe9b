// Package generated holds the OpenAPI schemas of the built-in kinds. openapi-gen derives them,
// with their descriptions, from the k8s.io modules (Apache License 2.0, The Kubernetes Authors).
package generated

//go:generate go tool openapi-gen --output-dir . --output-pkg oplab/sim/internal/apiserver/openapi/generated --output-file schemas.go --report-filename /dev/null k8s.io/api/admissionregistration/v1 k8s.io/api/apps/v1 k8s.io/api/authentication/v1 k8s.io/api/authorization/v1 k8s.io/api/autoscaling/v2 k8s.io/api/batch/v1 k8s.io/api/coordination/v1 k8s.io/api/core/v1 k8s.io/api/discovery/v1 k8s.io/api/events/v1 k8s.io/api/networking/v1 k8s.io/api/policy/v1 k8s.io/api/rbac/v1 k8s.io/api/scheduling/v1 k8s.io/api/scheduling/v1alpha3 k8s.io/api/storage/v1 k8s.io/apimachinery/pkg/api/resource k8s.io/apimachinery/pkg/apis/meta/v1 k8s.io/apimachinery/pkg/runtime k8s.io/apimachinery/pkg/util/intstr k8s.io/kube-aggregator/pkg/apis/apiregistration/v1
