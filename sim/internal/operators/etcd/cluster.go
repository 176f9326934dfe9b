package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// passEvery is how often the real operator reconciles. It makes at most one change each time.
const passEvery = 8 * time.Second

// pass holds the state of one reconcile of an EtcdCluster.
type pass struct {
	c    *loop.Context
	etcd *cluster
	data data
	pods []*corev1.Pod
}

// reconcileCluster keeps the Services, and adds, removes or upgrades at most one member.
func reconcileCluster(c *loop.Context, etcd *cluster) (loop.Result, error) {
	if etcd.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	if c.Scope() == "" && etcd.Annotations["etcd.database.coreos.com/scope"] != "clusterwide" {
		// A cluster-wide operator manages only the EtcdClusters that have this annotation.
		return loop.Result{}, nil
	}
	p := &pass{
		c:    c,
		etcd: new(*etcd),
		data: load[data](c, dataKey(etcd.Namespace, etcd.Name)),
		pods: object.Owned[corev1.Pod](c, etcd.UID),
	}
	p.etcd.Status.ControlPaused = etcd.Spec.Paused
	if etcd.Spec.Paused {
		return kit.NothingToDo("nothing", "paused"), c.Patch(etcd, p.etcd, "status")
	}
	ours := labels.Set{"app": "etcd", labelCluster: etcd.Name}
	client := kit.Port("client", clientPort)
	clients := kit.Service(kit.Child(etcd, etcd.Name+"-client", ours), ours, client)
	peers := kit.Headless(kit.Child(etcd, etcd.Name, ours), ours, client, kit.Port("peer", 2380))
	if _, err := kit.CreateOrUpdateAll(c, kit.Once{Object: clients}, kit.Once{Object: peers}); err != nil {
		return loop.Result{}, err
	}

	want := words.Count(etcd.Spec.Size, "member")
	living := p.data.living(c, etcd.Namespace)
	isStarting := func(pod *corev1.Pod) bool { return podstate.Active(pod) && pod.Status.Phase == corev1.PodPending }
	switch {
	case p.data.Cluster != etcd.UID:
		// The EtcdCluster is new. Its first member starts with no data.
		p.data = data{Cluster: etcd.UID, snapshot: snapshot{Revision: 1}}
		return p.addMember(want, "none")
	case slices.ContainsFunc(p.pods, isStarting):
		// A second change now could cost the quorum.
		return kit.Wait(want, "one starting"), p.report(etcd, living)
	case len(living) == 0:
		// The data is lost. Only a restore from a backup can help.
		c.Log("warning", "all etcd pods are dead.", "cluster-name", etcd.Name)
		return kit.Wait(want, "none alive"), nil
	case !p.data.hasQuorum(c, etcd.Namespace):
		// The real operator does not update the status here, so the status still says that the cluster is healthy.
		c.Log("error", "failed to reconcile: lost quorum", "cluster-name", etcd.Name)
		return kit.Wait(want, "no quorum"), nil
	}
	change := p.nextChange(living)
	if err := p.report(etcd, living); change == nil || err != nil {
		return kit.NothingToDo(want, words.Count(len(living), "member")), err
	}
	if since := c.Now().Sub(p.data.Changed); since == 0 || since%passEvery != 0 {
		result := kit.Wait(want, words.Count(len(living), "member"))
		result.RequeueAfter = passEvery - since%passEvery
		return result, nil
	}
	return change(want, words.Count(len(living), "member"))
}

// nextChange returns the change that is most needed, or nil if there is none. It also updates the conditions.
func (p *pass) nextChange(living []string) func(want, see string) (loop.Result, error) {
	status := &p.etcd.Status
	size := max(1, p.etcd.Spec.Size)
	dead := slices.IndexFunc(p.data.Members, func(name string) bool { return !slices.Contains(living, name) })
	outdated := slices.IndexFunc(p.pods, func(pod *corev1.Pod) bool {
		return slices.Contains(living, pod.Name) && pod.Annotations[annotationVersion] != p.version()
	})
	sizes := fmt.Sprintf("Current cluster size: %d, desired cluster size: %d", len(living), size)
	switch {
	case dead >= 0:
		return func(want, see string) (loop.Result, error) {
			p.c.Event(p.etcd, "Replacing Dead Member", "The dead member %s is being replaced", p.data.Members[dead])
			return p.removeMember(want, see, p.data.Members[dead])
		}
	case len(living) < size:
		status.Conditions.Set(p.c, kit.When("Scaling", true, "Scaling up", sizes))
		return p.addMember
	case len(living) > size:
		status.Conditions.Set(p.c, kit.When("Scaling", true, "Scaling down", sizes))
		return func(want, see string) (loop.Result, error) {
			return p.removeMember(want, see, living[p.c.Chance().IntN(len(living))])
		}
	case outdated >= 0:
		status.TargetVersion = p.version()
		status.Conditions.Remove("Scaling")
		status.Conditions.Set(p.c, kit.When("Upgrading", true, "Cluster upgrading", "upgrading to "+p.version()))
		return func(string, string) (loop.Result, error) { return p.upgradeMember(p.pods[outdated]) }
	}
	status.CurrentVersion = p.version()
	status.TargetVersion = ""
	status.Conditions.Remove("Scaling", "Upgrading")
	status.Conditions.Set(p.c, kit.When("Available", true, "Cluster available", ""))
	return nil
}

func (p *pass) version() string {
	return strings.TrimLeft(cmp.Or(p.etcd.Spec.Version, defaultVersion), "v")
}

func (p *pass) image() string {
	return cmp.Or(p.etcd.Spec.Repository, defaultRepository) + ":v" + p.version()
}

func (p *pass) addMember(want, see string) (loop.Result, error) {
	name := p.etcd.Name + "-" + p.c.Chance().Suffix(10)
	err := p.start(name)
	if err == nil {
		p.c.Event(p.etcd, "New Member Added", "New member %s added to cluster", name)
	}
	return kit.Act(want, see, "add 1", "create "+name, "added the member "+name, err)
}

// start creates a member's pod, with extra init containers named by before.
// The pod never restarts, because a member that stops has lost its data.
func (p *pass) start(name string, before ...string) error {
	policy := p.etcd.Spec.Pod
	ours := labels.Set{"app": "etcd", labelCluster: p.etcd.Name, "etcd_node": name}
	pod := &corev1.Pod{
		ObjectMeta: kit.Child(p.etcd, name, labels.Merge(policy.Labels, ours)),
		Spec:       kit.Running("", "etcd", p.image()),
	}
	pod.Annotations = map[string]string{annotationVersion: p.version()}
	pod.Spec.InitContainers = kit.Containers("busybox:1.28.0-glibc", append([]string{"check-dns"}, before...)...)
	pod.Spec.Containers[0].Env = append([]corev1.EnvVar{{Name: "ETCDCTL_API", Value: "3"}}, policy.EtcdEnv...)
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	pod.Spec.Volumes = []corev1.Volume{{Name: "etcd-data"}}
	if err := p.c.Create(pod); err != nil {
		return err
	}
	return p.setMembers(append(p.data.Members, name))
}

func (p *pass) removeMember(want, see, name string) (loop.Result, error) {
	err := p.c.Delete(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: p.etcd.Namespace, Name: name}})
	if err == nil {
		err = p.setMembers(slices.DeleteFunc(p.data.Members, func(member string) bool { return member == name }))
		p.c.Event(p.etcd, "Member Removed", "Existing member %s removed from the cluster", name)
	}
	result, err := kit.Act(want, see, "remove 1", "delete "+name, "removed the member "+name, err)
	// The member's pod may be gone already. In that case no watch event would cause another reconcile.
	result.RequeueAfter = passEvery
	return result, err
}

func (p *pass) upgradeMember(pod *corev1.Pod) (loop.Result, error) {
	next := pod.DeepCopy()
	old := pod.Annotations[annotationVersion]
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, annotationVersion, p.version())
	next.Spec.Containers[0].Image = p.image()
	err := p.c.Patch(pod, next)
	if err == nil {
		err = p.setMembers(p.data.Members)
		p.c.Event(p.etcd, "Member Upgraded", "Member %s upgraded from %s to %s", pod.Name, old, p.version())
	}
	return kit.Act(p.version(), old, "upgrade 1", "patch "+pod.Name, "upgraded "+pod.Name, err)
}

func (p *pass) setMembers(members []string) error {
	p.data.Members = members
	p.data.Changed = p.c.Now()
	return save(p.c, dataKey(p.etcd.Namespace, p.etcd.Name), p.data)
}

func (p *pass) report(before *cluster, living []string) error {
	status := &p.etcd.Status
	status.Phase = "Running"
	status.Size = len(p.data.Members)
	status.ServiceName = p.etcd.Name + "-client"
	status.ClientPort = clientPort
	status.Members.Ready = slices.Sorted(slices.Values(living))
	status.Members.Unready = slices.DeleteFunc(slices.Clone(p.data.Members), func(name string) bool {
		return slices.Contains(living, name)
	})
	return p.c.Patch(before, p.etcd, "status")
}
