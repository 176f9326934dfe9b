package kinds

import (
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

var apiServices = kind[apiregistrationv1.APIService]{
	clusterScoped: true, categories: []string{"api-extensions"}, validName: pathSegment,
	columns: []column[apiregistrationv1.APIService]{
		col("Service", func(s *apiregistrationv1.APIService) any {
			if s.Spec.Service == nil {
				return "Local"
			}
			return s.Spec.Service.Namespace + "/" + s.Spec.Service.Name
		}),
		col("Available", func(*apiregistrationv1.APIService) any { return "Unknown" }),
		age[apiregistrationv1.APIService](),
	},
}
