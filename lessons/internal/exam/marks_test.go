package exam

import (
	"os"
	"strings"
	"testing"

	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/save"
)

// Each answer is the task's solution with one mistake, and must lose only the mark that is about that mistake.
func TestOneMistakeInTheExamCostsOneMark(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it plays most of the exam")
	}
	const deleteCRD = "--replicas=1; kubectl delete crd flighttickets.flights.com; exit"
	const recreateCluster = `kubectl get cluster loans -n bank -o json |
jq 'del(.status) | .metadata = {name: "loans"}' > /tmp/c
kubectl delete cluster loans -n bank; sleep 60; kubectl create -n bank -f /tmp/c; kubectl patch`
	exam := readExam(t, os.DirFS("../../course"))
	for _, c := range []struct{ task, drawn, right, wrong, lost string }{
		{"owners", "retail", " --cascade=orphan", "", "banner is gone"},
		{"finish-a-crd", "storage-and-scope", `"Namespaced"`, `"Cluster"`, "is namespaced"},
		{"tighten-a-schema", "queue", "minimum = 1", "minimum = 2", "from 1 to 8"},
		{"tighten-a-schema", "cache", "default = 15", "default = 14", "defaults to"},
		{"tighten-a-schema", "queue", `["team"]`, `["workers"]`, "with no team"},
		{"tighten-a-schema", "queue", "yq", "kubectl delete queue invoices; yq", "was not deleted"},
		{"missing-child", "scaled-to-zero", `"replicas":2`, `"replicas":3`, "asks for 2 pods"},
		{"install-from-parts", "nothing-applied", "-n travel", "-n default", "stored as described"},
		{"grow-postgres", "writer", "kubectl patch", recreateCluster, "was not deleted"},
		{"grow-postgres", "writer", `"instances":3`, `"instances":2`, "3 ready instances"},
		{"finish-a-deletion", "scaled-to-zero", "--replicas=1", deleteCRD, "other tickets"},
		{"helm-install", "pki", "-n pki", "-n elsewhere", "deployed in pki"},
		{"helm-install", "pki", "install certs", "install other", "deployed in pki"},
		{"helm-install", "pki", "--version v1.20.3", "", "ready at v1.20.3"},
		{"issue-a-certificate", "lifetime", "in-house", "inhouse", "self-signed Issuer"},
		{"issue-a-certificate", "key", "{name: till}", "{name: til}", "is issued for"},
		{"no-secret", "issuer-elsewhere", "photos.example.com", "photo.example.com", "both DNS names"},
		{"deploy-from-git", "self-heal", "namespace: lobby", "namespace: default", "destination"},
		{"retire", "flight", "flighttickets -A -o yaml", "flighttickets -o yaml", "all three tickets"},
		{"retire", "cert-manager", "certificates -A", "certificates", "both Certificates"},
	} {
		t.Run(c.task+"/"+c.lost, func(t *testing.T) {
			t.Parallel()
			variant, _ := exam.Find(save.Step{ID: c.task, Case: c.drawn})
			answer := variant.Solution
			answer.Value = strings.ReplaceAll(answer.Value, c.right, c.wrong)
			d, err := engine.NewDriver(exam, variant)
			if err != nil {
				t.Fatal(err)
			}
			defer d.Close()
			d.Solve(answer)
			d.Settle()
			d.Passed() // This marks the task.
			var lost []string
			for i, goal := range variant.Goals {
				if !d.Progress().Goals[i].Met {
					lost = append(lost, goal.Say.Plain)
				}
			}
			if len(lost) != 1 || !strings.Contains(lost[0], c.lost) {
				t.Errorf("it lost %q\n%s", lost, d.Report())
			}
		})
	}
}
