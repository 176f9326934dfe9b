package e2e

import (
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
)

const (
	sheetMark   = ".sheets .current .not-simulated-mark"
	pileMark    = "#pile-Ingress .not-simulated-mark"
	summaryMark = "#folded-loose summary .not-simulated-mark"
)

// auditMark checks the board and the inspector on a laptop and on a phone. The current lane's object must have a mark,
// and the inspector must name a field.
func (b *browser) auditMark(name, field string) {
	b.t.Helper()
	b.waitForText(sheetMark, field)
	for _, width := range []int64{360, 1366} {
		suffix := "-" + strconv.FormatInt(width, 10)
		b.do(chromedp.EmulateViewport(width, 768))
		if width == 360 {
			b.click(`[data-pane="board"]`)
		}
		// Each mark that is shown must be whole, and inside the element that it marks.
		b.waitFor(`[...document.querySelectorAll(".not-simulated-mark")].filter(e => e.checkVisibility()).every(e =>
			e.scrollWidth <= e.clientWidth && e.offsetLeft + e.offsetWidth <= e.offsetParent.offsetWidth)`)
		b.audit(name + "-board" + suffix)
		b.click(".sheets .current .object:has(.not-simulated-mark) .peek")
		b.waitForText("#inspected .not-simulated", field+" is not simulated")
		b.audit(name + "-inspector" + suffix)
		b.click("#inspect-close")
	}
}

func TestWhatIsNotSimulatedIsMarked(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.paste(`kubectl create ingress web --rule=/=web:80; kubectl create configmap settings
kubectl create deployment web --image=nginx
kubectl patch deployment web -p 'spec: {template: {spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]}}}'
kubectl rollout status deployment/web`)
	b.waitForOutput("successfully rolled out")
	b.waitForText(pileMark, "Not fully simulated")
	b.waitForCount(".not-simulated-mark", 2)
	b.auditMark("deployment", "spec.template.spec.hostAliases")
	b.paste(`kubectl patch deployment web -p 'spec: {template: {spec: {hostAliases: null}}}'`)
	b.waitForCount(sheetMark, 0)

	b.paste(`kubectl delete deployment web
releases=https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases
kubectl apply --server-side -f $releases/cnpg-1.30.0.yaml > /dev/null
kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system && sleep 5
echo '{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: ledger},
  spec: {instances: 1, storage: {size: 1Gi}, walStorage: {size: 1Gi}}}' | kubectl apply -f -`)
	b.waitForOutput("cluster.postgresql.cnpg.io/ledger created")
	b.waitForText(summaryMark, "Ingress") // The operator's own objects have collapsed the piles.
	b.auditMark("cluster", "spec.walStorage")
	// The operator's webhook does not let a Cluster lose its walStorage, so the Cluster is created again.
	b.paste(`clear; kubectl delete ingress/web cluster/ledger
echo '{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: plain},
  spec: {instances: 1, storage: {size: 1Gi}}}' | kubectl apply -f -`)
	b.waitForText(".sheets .current .object.custom", "plain")
	b.waitForCount(".not-simulated-mark", 0)
}
