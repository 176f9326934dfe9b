package olm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// keptPlans is how many InstallPlans a namespace keeps.
const keptPlans = 5

// reconcileSubscription works out which version should come next, and makes a plan for it.
func (h hub) reconcileSubscription(c *loop.Context, s *subscription) (loop.Result, error) {
	if s.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	next := new(*s)
	result, err := h.subscribe(c, next)
	return result, cmp.Or(err, c.Patch(s, next, "status"))
}

// subscribe takes the next step towards the wanted version, and updates the status of s.
func (h hub) subscribe(c *loop.Context, s *subscription) (loop.Result, error) {
	status, want := &s.Status, s.Spec.Package
	source := object.Get[catalogSource](c, s.Spec.SourceNamespace, s.Spec.Source)
	if source != nil && source.Status.Connection.State != "READY" {
		message := "targeted catalogsource " + source.Namespace + "/" + source.Name + " unhealthy"
		status.Conditions.Set(c, kit.When("CatalogSourcesUnhealthy", true, "UnhealthyCatalogSourceFound", message))
		return kit.Wait(want, "no catalog"), nil
	}
	const allHealthy = "all available catalogsources are healthy"
	status.Conditions.Set(c, kit.When("CatalogSourcesUnhealthy", false, "AllCatalogSourcesHealthy", allHealthy))
	if groups := len(c.List(object.ResourceOf[operatorGroup](), s.Namespace)); groups != 1 {
		// Real OLM reports this problem only in its log, and not in the Subscription's status.
		c.Log("warning", "unable to resolve",
			"namespace", s.Namespace, "error", fmt.Sprintf("found %d operatorGroups, expected 1", groups))
		return kit.Wait("1 OperatorGroup", fmt.Sprint(groups)), nil
	}

	installed := object.Get[csv](c, s.Namespace, status.CurrentCSV)
	if installed != nil {
		status.InstalledCSV = installed.Name
		status.State = "AtLatestKnown"
	} else {
		current := object.Get[plan](c, s.Namespace, status.Plan.Name)
		if current != nil && current.Status.Phase != "Complete" {
			return awaitPlan(c, s, current), nil
		}
	}
	status.Conditions.Remove("InstallPlanPending", "InstallPlanFailed")
	wanted, problem := h.in(source, s.Namespace).resolve(c, s)
	if problem != "" {
		message := "constraints not satisfiable: " + problem + ", subscription " + s.Name + " exists"
		status.Conditions.Set(c, kit.When("ResolutionFailed", true, "ConstraintsNotSatisfiable", message))
		return kit.Wait(want, "no match"), nil
	}
	status.Conditions.Remove("ResolutionFailed")
	if installed != nil && (wanted == installed.Name || installed.Status.Phase != succeeded) {
		// OLM upgrades one version at a time, and only after the installed version has succeeded.
		return kit.NothingToDo(want, installed.Spec.Version), nil
	}

	if unpacked, err := unpack(c, source, wanted); !unpacked {
		status.Conditions.Set(c, kit.When("BundleUnpacking", true, "UnpackingInProgress", ""))
		return kit.Wait(want, "unpacking"), err
	}
	status.Conditions.Remove("BundleUnpacking")
	p, err := makePlan(c, s, wanted)
	if err == nil {
		status.State = "UpgradePending"
		status.CurrentCSV = wanted
		status.Plan.Kind = "InstallPlan"
		status.Plan.Namespace = p.Namespace
		status.Plan.Name = p.Name
	}
	return kit.Act(wanted, cmp.Or(status.InstalledCSV, "none"), "plan", "create "+p.Name,
		"made the InstallPlan "+p.Name, err)
}

func awaitPlan(c *loop.Context, s *subscription, p *plan) loop.Result {
	if p.Status.Phase == failed {
		s.Status.Conditions.Remove("InstallPlanPending")
		s.Status.Conditions.Set(c, kit.When("InstallPlanFailed", true, "InstallComponentFailed", p.Status.Message))
		return kit.Wait(s.Status.CurrentCSV, "a failed plan")
	}
	s.Status.Conditions.Set(c, kit.When("InstallPlanPending", true, cmp.Or(p.Status.Phase, installing), ""))
	if !p.Spec.Approved {
		return kit.Wait(s.Status.CurrentCSV, "no approval")
	}
	return kit.Wait(s.Status.CurrentCSV, "a plan")
}

// resolve returns the version that should be installed now, or else why there is none.
func (h hub) resolve(c *loop.Context, s *subscription) (name, problem string) {
	spec := s.Spec
	referenced := " referenced by subscription " + s.Name
	i := slices.IndexFunc(h, func(l Listing) bool { return l.Name == spec.Package })
	if len(h) == 0 {
		return "", fmt.Sprintf("no operators found from catalog %s in namespace %s%s",
			spec.Source, spec.SourceNamespace, referenced)
	}
	if i < 0 {
		return "", fmt.Sprintf("no operators found in package %s in the catalog%s", spec.Package, referenced)
	}
	listing := h[i]
	i = slices.IndexFunc(listing.Channels, func(c Channel) bool { return c.Name == spec.Channel || spec.Channel == "" })
	if i < 0 {
		return "", fmt.Sprintf("no operators found in channel %s of package %s in the catalog%s",
			spec.Channel, spec.Package, referenced)
	}
	var names []string
	for _, version := range listing.Channels[i].Versions {
		names = append(names, listing.csvName(version))
	}

	if installed := s.Status.InstalledCSV; c.Get(object.ResourceOf[csv](), s.Namespace, installed) != nil {
		if at := slices.Index(names, installed); at >= 0 && at+1 < len(names) {
			return names[at+1], ""
		}
		return installed, ""
	}
	for _, o := range c.List(object.ResourceOf[csv](), s.Namespace) {
		if b, known := h.find(o.Name); known && b.Name == spec.Package && o.Labels[labelCopiedFrom] == "" {
			return "", fmt.Sprintf("clusterserviceversion %s exists and is not referenced by a subscription", o.Name)
		}
	}
	name = cmp.Or(spec.StartingCSV, names[len(names)-1])
	if !slices.Contains(names, name) {
		return "", fmt.Sprintf("no operators found with name %s in channel %s of package %s in the catalog%s",
			name, listing.Channels[i].Name, spec.Package, referenced)
	}
	return name, ""
}

// unpack runs the Job that reads a bundle out of its image, and reports whether it has finished.
func unpack(c *loop.Context, source *catalogSource, bundle string) (bool, error) {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(bundle)))[:63]
	if job := object.Get[batchv1.Job](c, source.Namespace, name); job != nil {
		return job.Status.Succeeded > 0, nil
	}
	pod := restricted(kit.Running("", "extract", "quay.io/operator-framework/configmap-operator-registry:latest"))
	pod.RestartPolicy = corev1.RestartPolicyNever
	return false, c.Create(&batchv1.Job{
		ObjectMeta: kit.Child(source, name, nil),
		Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod}},
	})
}

// makePlan creates the InstallPlan for a version, or returns the plan that an interrupted reconcile has created.
// If any Subscription in the namespace asks for manual approval, every new plan in that namespace needs it.
func makePlan(c *loop.Context, s *subscription, version string) (*plan, error) {
	plans := object.List[plan](c, s.Namespace)
	for _, p := range plans {
		ours := slices.Contains(p.OwnerReferences, kit.SharedBy(s))
		if ours && slices.Contains(p.Spec.Versions, version) && p.Status.Phase != "Complete" {
			return p, nil
		}
	}
	p := &plan{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       s.Namespace,
			GenerateName:    "install-",
			OwnerReferences: []metav1.OwnerReference{kit.SharedBy(s)},
		},
	}
	p.Spec.Versions = []string{version}
	p.Spec.Approval = "Automatic"
	p.Spec.Approved = true
	isManual := func(other *subscription) bool { return other.Spec.Approval == "Manual" }
	if slices.ContainsFunc(object.List[subscription](c, s.Namespace), isManual) {
		p.Spec.Approval, p.Spec.Approved = "Manual", false
	}
	if len(plans) >= keptPlans {
		oldest := slices.MinFunc(plans, func(a, b *plan) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		})
		if err := c.Delete(oldest); err != nil {
			return p, err
		}
	}
	return p, c.Create(p)
}
