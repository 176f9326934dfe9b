package kinds

import (
	"context"
	"fmt"

	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"

	"oplab/sim/internal/apiserver/validate"
)

type apiService = apiregistrationv1.APIService

var apiServices = kind[apiService]{
	clusterScoped: true,
	categories:    []string{"api-extensions"},
	needsVersion:  true,
	validName:     pathSegment,
	validate:      validate.APIService,
	defaults:      apiregistrationv1.SetObjectDefaults_APIService,
	prepare: func(ctx context.Context, s, old *apiService) {
		if old == nil && s.Spec.Service == nil {
			available := helper.NewLocalAvailableAPIServiceCondition()
			available.LastTransitionTime = now(ctx)
			helper.SetAPIServiceCondition(s, available)
		}
	},
	columns: []column[apiService]{
		col("Service", func(s *apiService) any {
			if s.Spec.Service == nil {
				return "Local"
			}
			return s.Spec.Service.Namespace + "/" + s.Spec.Service.Name
		}),
		col("Available", availability),
		age[apiService](),
	},
}

func availability(s *apiService) any {
	switch condition := helper.GetAPIServiceConditionByType(s, apiregistrationv1.Available); {
	case condition == nil:
		return string(apiregistrationv1.ConditionUnknown)
	case condition.Status == apiregistrationv1.ConditionTrue || condition.Reason == "":
		return string(condition.Status)
	default:
		return fmt.Sprintf("%s (%s)", condition.Status, condition.Reason)
	}
}
