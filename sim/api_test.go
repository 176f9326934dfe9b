package sim_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

func configMap(name string, labels map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
}

func TestAWatchSeesObjectsEnterAndLeaveItsSelector(t *testing.T) {
	maps, ctx := clientOf(empty.Fork()).CoreV1().ConfigMaps("default"), t.Context()
	list, err := maps.List(ctx, metav1.ListOptions{})
	must(t, err)
	red := map[string]string{"team": "red"}
	_, err = maps.Create(ctx, configMap("before", red), metav1.CreateOptions{})
	must(t, err)

	w, err := maps.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion, LabelSelector: "team=red"})
	must(t, err)
	defer w.Stop()
	_, err = maps.Create(ctx, configMap("after", nil), metav1.CreateOptions{})
	must(t, err)
	for _, labels := range []map[string]string{red, red, {"team": "red", "size": "large"}, nil} {
		_, err = maps.Update(ctx, configMap("after", labels), metav1.UpdateOptions{})
		must(t, err)
	}
	must(t, maps.Delete(ctx, "before", metav1.DeleteOptions{}))

	for _, want := range []string{"ADDED before", "ADDED after", "MODIFIED after", "DELETED after", "DELETED before"} {
		event := <-w.ResultChan()
		if got := fmt.Sprint(event.Type, " ", event.Object.(*corev1.ConfigMap).Name); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestAnInformerSyncs(t *testing.T) {
	factory := informers.NewSharedInformerFactory(clientOf(empty.Fork()), 0)
	nodes := factory.Core().V1().Nodes().Informer()
	stop := make(chan struct{})
	factory.Start(stop)
	factory.WaitForCacheSync(stop)
	close(stop)
	factory.Shutdown()
	if got := len(nodes.GetStore().ListKeys()); got != 3 {
		t.Errorf("the informer has %d nodes, want 3", got)
	}
}

func TestPagesAndWatchesStartFromOneRevisionUntilItIsTooOld(t *testing.T) {
	maps, ctx := clientOf(empty.Fork()).CoreV1().ConfigMaps("default"), t.Context()
	create := func(name string) {
		_, err := maps.Create(ctx, configMap(name, nil), metav1.CreateOptions{})
		must(t, err)
	}
	create("a")
	create("b")
	first, err := maps.List(ctx, metav1.ListOptions{Limit: 1})
	must(t, err)
	create("c")
	must(t, maps.Delete(ctx, "b", metav1.DeleteOptions{}))
	rest, err := maps.List(ctx, metav1.ListOptions{Limit: 5, Continue: first.Continue})
	must(t, err)
	var names []string
	for _, item := range append(first.Items, rest.Items...) {
		names = append(names, item.Name)
	}
	if want := []string{"a", "b", "kube-root-ca.crt"}; !slices.Equal(names, want) {
		t.Errorf("the pages hold %v, want %v", names, want)
	}

	for i := range store.HistoryLength {
		create(fmt.Sprint("filler-", i))
	}
	_, err = maps.List(ctx, metav1.ListOptions{Limit: 5, Continue: first.Continue})
	if !apierrors.IsResourceExpired(err) {
		t.Errorf("an old page gave %v", err)
	}
	w, err := maps.Watch(ctx, metav1.ListOptions{ResourceVersion: first.ResourceVersion})
	must(t, err)
	defer w.Stop()
	event := <-w.ResultChan()
	if event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
		t.Errorf("an old watch gave %v", event)
	}
}

func TestNoTimeComesFromTheWallClock(t *testing.T) {
	c := empty.Fork()
	apply(t, c, shop)
	c.Advance(time.Minute)
	pods, err := clientOf(c).CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
	must(t, err)
	pod := "/api/v1/namespaces/default/pods/" + pods.Items[0].Name

	for _, r := range []struct{ method, path, body, want string }{
		{
			http.MethodPost, "/api/v1/namespaces/default/configmaps?dryRun=All",
			`{"metadata":{"generateName":"x-"},"data":{"a":"b"}}`, `"time":"2030-01-01T09:01:00Z"`,
		},
		{http.MethodDelete, pod + "?dryRun=All", "", `"deletionTimestamp":"2030-01-01T09:01:30Z"`},
		{http.MethodDelete, pod, "", `"deletionTimestamp":"2030-01-01T09:01:30Z"`},
		{http.MethodDelete, pod + "?gracePeriodSeconds=10", "", `"deletionTimestamp":"2030-01-01T09:01:10Z"`},
		{
			http.MethodDelete, shopPath + "?propagationPolicy=Foreground",
			"", `"deletionTimestamp":"2030-01-01T09:01:00Z"`,
		},
	} {
		if _, answer := request(t, c, r.method, r.path, "application/json", r.body); !strings.Contains(answer, r.want) {
			t.Errorf("%s %s: no %s in %s", r.method, r.path, r.want, answer)
		}
	}
	c.Settle(time.Minute)
	today := time.Now().UTC().Format(time.DateOnly)
	if strings.Contains(dump(c), today) && today != start.Format(time.DateOnly) {
		t.Error("the wall clock's date was stored")
	}
}

func TestApplyingTheSameAgainIsNoWrite(t *testing.T) {
	c := empty.Fork()
	manifests := []string{shop, cnpg + "crds.yaml", cnpg + "operator.yaml", cnpg + "sample.yaml"}
	// As in Kubernetes, the second apply of a bare Namespace adds the manager before-first-apply.
	for _, m := range slices.Concat(manifests, manifests) {
		apply(t, c, m)
		c.Advance(time.Minute)
	}
	before := dump(c)
	for _, m := range manifests {
		apply(t, c, m)
	}
	if diff := cmp.Diff(before, dump(c)); diff != "" {
		t.Error(diff)
	}
}

func TestBadRequestsGetAStatusAndChangeNothing(t *testing.T) {
	c := empty.Fork()
	before := viewOf(c).Revision
	const maps = "/api/v1/namespaces/default/configmaps"
	for _, r := range []struct {
		method, path, body string
		code               int
	}{
		{http.MethodPost, maps, `{"metadata":`, 400},
		{http.MethodPost, maps, `{"kind":"Pod","apiVersion":"v1"}`, 400},
		{http.MethodPost, maps, `{"metadata":{"name":"UPPER"}}`, 422},
		{http.MethodPost, maps, `{"data":{"a":"` + strings.Repeat("x", registry.MaxBodyBytes) + `"}}`, 413},
		{http.MethodPost, "/api/v1/configmaps", `{}`, 404},
		{http.MethodPost, "/api/v1/namespaces/nowhere/configmaps", `{"metadata":{"name":"a"}}`, 404},
		{http.MethodGet, "/api/v1/namespaces/default/nodes", "", 404},
		{http.MethodGet, "/apis/example.com/v1/widgets", "", 404},
		{http.MethodGet, maps + "/kube-root-ca.crt/status", "", 404},
		{http.MethodGet, maps + "?labelSelector=%3D%3D", "", 400},
		{http.MethodGet, maps + "?fieldSelector=data.a%3Db", "", 400},
		{http.MethodGet, "/api/v1/namespaces/default/pods/none/eviction", "", 405},
		{http.MethodDelete, "/api/v1/namespaces", "", 405},
		{http.MethodPost, "/api/v1/namespaces/default/pods/none/eviction", `{"metadata":{"name":"none"}}`, 404},
	} {
		code, answer := request(t, c, r.method, r.path, "application/json", r.body)
		if code != r.code || !strings.Contains(answer, `"kind":"Status"`) {
			t.Errorf("%s %s: got %d %.200s, want a Status with %d", r.method, r.path, code, answer, r.code)
		}
	}
	if viewOf(c).Revision != before {
		t.Error("something was written")
	}
}

func TestAFullClusterRefusesGrowthAndCanBeEmptied(t *testing.T) {
	if testing.Short() {
		t.Skip("it stores thousands of objects")
	}
	for name, size := range map[string]int{"objects": 1, "bytes": 1 << 20} {
		maps := clientOf(empty.Fork()).CoreV1().ConfigMaps("default")
		create := func(i int) error {
			next := configMap(fmt.Sprint("map-", i), nil)
			next.Data = map[string]string{"data": strings.Repeat("x", size)}
			_, err := maps.Create(t.Context(), next, metav1.CreateOptions{})
			return err
		}
		var err error
		for i := 0; err == nil && i <= registry.MaxObjects; i++ {
			err = create(i)
		}
		if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "limited: "+name) {
			t.Errorf("filling up with %s ended in %v", name, err)
		}
		must(t, maps.Delete(t.Context(), "map-0", metav1.DeleteOptions{}))
		must(t, create(0))
	}
}
