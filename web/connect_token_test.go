package web

import (
	"net/http"
	"strings"
	"testing"

	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

func TestAnotherLearnersTokenDoesNotOpenAConnectedCluster(t *testing.T) {
	site := listen(t, newLabServer(t))
	ada, ben := newVisitor(t, site), newVisitor(t, site)
	page := ada.inPlayground()
	address := apiRoot + "/" + store.Digest(secretIn(ada.post(kubeconfigURL, "").body))
	for owner, want := range map[socket]int{page: http.StatusOK, ben.inPlayground(): http.StatusUnauthorized} {
		token := strings.Fields(owner.enter("kubectl create token default"))[0]
		if got := ben.get(address+"/version", "Authorization", "Bearer "+token); got.StatusCode != want {
			t.Errorf("got %s, want %d", got.Status, want)
		}
	}

	page.enter("echo " + address + " > address; echo plain > other")
	page.send(views.Share, "")
	ben.post(find(t, page.await(sharedRoot), sharedRoot+`\w+`), "replace=yes")
	has(t, ben.inPlayground().enter("ls"), "other", "!address")
}
