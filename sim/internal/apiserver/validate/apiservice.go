package validate

import (
	"context"

	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/validation"
)

// APIService runs the aggregator's own validation.
func APIService(f Field, service, _ *apiregistrationv1.APIService) {
	var internal apiregistration.APIService
	// The conversion only copies fields, so it cannot fail.
	_ = apiregistrationv1.Convert_v1_APIService_To_apiregistration_APIService(service, &internal, nil)
	f.add(validation.ValidateAPIService(context.Background(), &internal)...)
}
