// Package apiserver answers Kubernetes API requests from a simulated cluster.
//
// A request passes these stages in order: authentication, RBAC, decoding with pruning and defaults,
// mutating admission, validation, validating admission, the store, and the watchers. From decoding on,
// the handlers are upstream's own. Requests from controllers and from kubectl pass the same stages.
package apiserver

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/audit"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/filters/impersonation"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/server/routine"

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/stream"
	"oplab/sim/internal/apiserver/token"
)

// Admin is the user that a cluster's kubeconfig stands for.
var Admin user.Info = &user.DefaultInfo{
	Name:   "kubernetes-admin",
	Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated},
}

var paths = &request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

var chain = filters.WithRequestInfo(
	filters.WithWarningRecorder(
		impersonation.WithImpersonation(
			filters.WithAuthorization(http.HandlerFunc(route), rbac.Authorizer, kinds.Codecs),
			rbac.Authorizer, kinds.Codecs)),
	paths)

// Serve answers one request from a user. If the user could not be authenticated, who is nil.
// The caller must hold the cluster's lock.
//
// For a watch or a followed log it writes only the header, and returns the body.
func Serve(backend *registry.Backend, who user.Info, w http.ResponseWriter, r *http.Request) (body *stream.Stream) {
	kinds.All() // This prepares kinds.Codecs, which even an error response needs.
	if who == nil {
		fail(w, r, apierrors.NewUnauthorized("Unauthorized"))
		return nil
	}
	ctx := r.Context()
	if r.Method != http.MethodGet {
		// Upstream writes from another goroutine. After a cancellation, that goroutine would run on without the lock.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, response := stream.NewResponse(ctx, w)
	var watchLoop routine.Task
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("the API server failed",
				"method", r.Method, "path", r.URL.Path, "cause", cause, "stack", string(debug.Stack()))
			fail(w, r, apierrors.NewInternalError(fmt.Errorf("the simulator failed on this request: %v", cause)))
		}
		body = response.Finish(watchLoop.Func)
	}()

	ctx = registry.WithBackend(ctx, backend, r, response)
	ctx = request.WithReceivedTimestamp(ctx, time.Now()) // Upstream's latency metrics need it.
	ctx = routine.WithTask(request.WithUser(audit.WithAuditContext(ctx), who), &watchLoop)
	chain.ServeHTTP(response, r.WithContext(ctx))
	return nil
}

// Authenticate returns the user that a bearer token stands for, or nil.
func Authenticate(backend *registry.Backend, r *http.Request) user.Info {
	return token.Verify(backend, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), token.Audience)
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	responsewriters.ErrorNegotiated(err, kinds.Codecs, schema.GroupVersion{Version: "v1"}, w, r)
}
