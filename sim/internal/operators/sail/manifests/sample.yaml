{{namespace "istio-system"}}
---
{{object "sailoperator.io/v1" "Istio" "" "default"}}
