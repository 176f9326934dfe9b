// Command stand-in-nodes gives a real control plane three nodes that are named and labelled like the lab's nodes.
// It keeps them ready, reports their pods as running, and finishes the deletion of those pods. It runs no container.
//
// The script real-cluster starts it. Its only argument is a kubeconfig file, whose server must be on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"net/url"
	"os"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

// syncInterval is the time between two looks at the cluster.
const syncInterval = 500 * time.Millisecond

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: stand-in-nodes KUBECONFIG")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kubeconfig string) error {
	client, err := connect(kubeconfig)
	if err != nil {
		return err
	}
	var kubelets []*kubelet
	for index, name := range []string{controlPlane, "dev-worker", "dev-worker2"} {
		k := &kubelet{client: client, name: name, index: index}
		if err := k.register(ctx); err != nil {
			return fmt.Errorf("register node %s: %w", name, err)
		}
		kubelets = append(kubelets, k)
	}
	for range time.Tick(syncInterval) {
		for _, k := range kubelets {
			if err := errors.Join(k.syncNode(ctx), k.syncPods(ctx)); err != nil {
				log.Printf("%s: %v", k.name, err) // The next pass tries again.
			}
		}
	}
	return nil
}

// connect refuses a server that is not on loopback, because stand-in nodes would harm a cluster that is in use.
func connect(kubeconfig string) (kubernetes.Interface, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	if address, err := netip.ParseAddr(server.Hostname()); err != nil || !address.IsLoopback() {
		return nil, fmt.Errorf("the server %s is not on a loopback address", config.Host)
	}
	config.QPS = -1 // This turns the client's rate limit off.
	return kubernetes.NewForConfig(config)
}
