package kinds

import (
	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/apiserver/validate"
)

var limitRanges = kind[corev1.LimitRange]{
	shortNames: []string{"limits"}, createsOnUpdate: true, validate: validate.LimitRange,
	defaults: func(r *corev1.LimitRange) {
		for i := range r.Spec.Limits {
			item := &r.Spec.Limits[i]
			roundToMilli(item.Min, item.Max, item.Default, item.DefaultRequest, item.MaxLimitRequestRatio)
			if item.Type == corev1.LimitTypeContainer {
				item.Default = withDefaults(item.Default, item.Max)
				item.DefaultRequest = withDefaults(withDefaults(item.DefaultRequest, item.Default), item.Min)
			}
		}
	},
	columns: []column[corev1.LimitRange]{createdAt[corev1.LimitRange]()},
}
