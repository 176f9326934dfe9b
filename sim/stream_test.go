package sim_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim"
)

type pendingBody interface {
	io.ReadCloser
	Pending() ([]byte, error)
}

func follow(t *testing.T, c *sim.Cluster, path string) pendingBody {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Config().Host+path, nil)
	must(t, err)
	response, err := c.Config().Transport.RoundTrip(r)
	must(t, err)
	t.Cleanup(func() { must(t, response.Body.Close()) })
	body, streamed := response.Body.(pendingBody)
	if !streamed {
		answer, _ := io.ReadAll(response.Body)
		t.Fatalf("GET %s is no stream: %s", path, answer)
	}
	return body
}

var eventType = regexp.MustCompile(`(?m)^\{"type":"(\w+)"`)

func TestPendingReturnsExactlyTheEventsSoFar(t *testing.T) {
	c := empty.Fork()
	maps := clientOf(c).CoreV1().ConfigMaps("default")
	body := follow(t, c, "/api/v1/namespaces/default/configmaps?watch=1&allowWatchBookmarks=1"+
		"&sendInitialEvents=1&resourceVersionMatch=NotOlderThan&timeoutSeconds=100")
	expect := func(want string, wantErr error) {
		t.Helper()
		data, err := body.Pending()
		var got []string
		for _, match := range eventType.FindAllSubmatch(data, -1) {
			got = append(got, string(match[1]))
		}
		if strings.Join(got, " ") != want || !errors.Is(err, wantErr) {
			t.Fatalf("got %v and %v, want [%s] and %v", got, err, want, wantErr)
		}
	}
	expect("ADDED BOOKMARK", nil)
	expect("", nil)
	for range 100 {
		_, err := maps.Create(t.Context(), configMap("a", nil), metav1.CreateOptions{})
		must(t, err)
		must(t, maps.Delete(t.Context(), "a", metav1.DeleteOptions{}))
		expect("ADDED DELETED", nil)
	}
	c.Advance(time.Minute)
	expect("BOOKMARK", nil)
	c.Advance(40 * time.Second)
	expect("BOOKMARK", io.EOF)
	expect("", io.EOF)
}

func TestAFollowedLogEndsWithItsContainer(t *testing.T) {
	c := empty.Fork()
	apply(t, c, cnpg+"crds.yaml")
	c.Advance(0)
	apply(t, c, cnpg+"operator.yaml")
	c.Advance(time.Minute)
	pods := clientOf(c).CoreV1().Pods("cnpg-system")
	list, err := pods.List(t.Context(), metav1.ListOptions{})
	must(t, err)
	log := "/api/v1/namespaces/cnpg-system/pods/" + list.Items[0].Name + "/log"
	get := func(query string) string {
		_, text := request(t, c, http.MethodGet, log+query, "", "")
		return text
	}

	early, asked := get(""), c.Now()
	polled := follow(t, c, log+"?follow=true")
	read := follow(t, c, log+"?follow=true")
	tail := follow(t, c, log+"?follow=true&tailLines=0")
	if data, err := polled.Pending(); string(data) != early || early == "" || err != nil {
		t.Fatalf("the stream starts with %q and %v, want %q", data, err, early)
	}
	apply(t, c, cnpg+"sample.yaml")
	c.Advance(time.Minute)
	whole := get("")
	late := strings.TrimPrefix(whole, early)
	for query, want := range map[string]string{
		"?sinceSeconds=61":                         late,
		"?sinceTime=" + asked.Format(time.RFC3339): late,
		"?limitBytes=10":                           whole[:10],
		"?limitBytes=10&follow=true":               whole[:10],
	} {
		if got := get(query); got != want || want == "" {
			t.Errorf("%s gave %q, want %q", query, got, want)
		}
	}

	must(t, pods.Delete(t.Context(), list.Items[0].Name, metav1.DeleteOptions{}))
	c.Advance(time.Minute)
	for _, body := range []pendingBody{polled, tail} {
		if data, err := body.Pending(); string(data) != late || !errors.Is(err, io.EOF) {
			t.Errorf("the stream ends with %q and %v, want %q", data, err, late)
		}
	}
	if data, err := io.ReadAll(read); string(data) != whole || err != nil {
		t.Errorf("reading gave %q and %v, want %q", data, err, whole)
	}
}

func TestAWatchOfACustomResourceContinuesInEveryFormat(t *testing.T) {
	const as = ";g=meta.k8s.io;v=v1;as="
	const ticket = "{apiVersion: flights.com/v1, kind: FlightTicket, metadata: {name: trip}, spec: {from: a, to: %s}}"
	for _, accept := range []string{
		"application/json",
		"application/json" + as + "Table",
		"application/vnd.kubernetes.protobuf" + as + "PartialObjectMetadata",
	} {
		c := empty.Fork()
		apply(t, c, "https://oplab.example/flight/crds.yaml")
		config := c.Config()
		url := config.Host + "/apis/flights.com/v1/flighttickets?watch=true"
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		must(t, err)
		r.Header.Set("Accept", accept)
		response, err := config.Transport.RoundTrip(r)
		must(t, err)
		for _, event := range []string{"ADDED", "MODIFIED"} {
			apply(t, c, fmt.Sprintf(ticket, event))
			data, err := response.Body.(pendingBody).Pending()
			if err != nil || !strings.Contains(string(data), event) || !strings.Contains(string(data), "trip") {
				t.Errorf("%s: for %s, got %q, %v", accept, event, data, err)
			}
		}
		must(t, response.Body.Close())
	}
}
