package images

import (
	"strings"
	"testing"
)

func TestImagesThatExistArePulled(t *testing.T) {
	for image := range strings.FieldsSeq(`
		nginx nginx:1 nginx:1.7.9 nginx:1.14.2 nginx:1.16.0 nginx:1.29 nginx:stable-alpine3.20-slim nginx:mainline-perl
		busybox:1.28 busybox:1.28.0-glibc busybox:musl alpine:3.20.3 alpine:edge alpine:20240329 httpd:2.4-alpine
		ubuntu:24.04 ubuntu:14.04.5 ubuntu:jammy-20240111 python:3.13.0rc1-slim-bookworm postgres:9.6.24
		postgres:18beta1 mysql:8.0.36-oraclelinux8 redis:5.0.4 redis:3.2-32bit redis:8.0-M02 perl:5.34.0 traefik:v3.1
		docker.io/library/nginx:1.27 public.ecr.aws/docker/library/redis:8.2.3-alpine someone/ngnix:1.161
		ghcr.io/cloudnative-pg/postgresql:18.4-system-trixie ghcr.io/cloudnative-pg/postgis:17-3.5
		ghcr.io/cloudnative-pg/pgbouncer:1.24.1 quay.io/jetstack/cert-manager-ctl:v1.14.0 localhost:5000/mine
		nginx:1.161@sha256:0000000000000000000000000000000000000000000000000000000000000000`) {
		if problem := PullError(image); problem != "" {
			t.Errorf("%s: %s", image, problem)
		}
	}
}

func TestImagesThatNeverExistedAreNotPulled(t *testing.T) {
	for image, want := range map[string]string{
		"ngnix":          `"docker.io/library/ngnix:latest": pull access denied`,
		"my-app:v1":      "pull access denied",
		"nginx:1.161":    "docker.io/library/nginx:1.161: not found",
		"nginx:1.16.2":   "not found",
		"nginx:v1.29":    "not found",
		"nginx:lastest":  "not found",
		"redis:7-alpin":  "not found",
		"ubuntu:22.05":   "not found",
		"postgres:17.66": "not found",

		"ghcr.io/cloudnative-pg/postgresql:17.66":           "not found",
		"ghcr.io/cloudnative-pg/postgersql:17.6":            "403 Forbidden",
		"quay.io/jetstack/cert-manager-controler:v1.21.1":   "401 UNAUTHORIZED",
		"quay.io/jetstack/cert-manager-controller:v1.211.1": "not found",
		"oplab.example/databse-operator:1.0.0":              "not found",
	} {
		if got := PullError(image); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", image, got, want)
		}
	}
}
