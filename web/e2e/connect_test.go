package e2e

import (
	"testing"

	"oplab/web/internal/webtest"
)

func TestTheRealKubectlDeletesAPodAndTheBoardHeals(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.run("kubectl create deployment web --image=nginx")
	b.waitForCount(".pod.running", 1)
	pod := evaluate[string](b, `document.querySelector(".pod b").title`)

	b.click("#show-share-dialog")
	const download = `fetch(document.getElementById("connect").form.action, {method: "POST"}).then(r => r.text())`
	kubeconfig := evaluate[string](b, download)
	kubectl := webtest.Kubectl(t, kubeconfig)
	b.waitForText("#connected", "It is active")
	b.click("#share")
	b.waitForCount("#shared", 1)
	b.audit("share-dialog")

	has(t, kubectl("delete", "pod", pod), "deleted")
	b.waitFor(`[...document.querySelectorAll(".pod.running b")].some(b => b.title !== %q)`, pod)
	b.waitForText(".dial .count", "2")
	has(t, kubectl("explain", "pod.spec.nodeName"), "FIELD: nodeName")

	b.click("#revoke")
	b.waitForCount("#connected", 0)
	has(t, kubectl("get", "pods"), "logged in", "!web-")
}
