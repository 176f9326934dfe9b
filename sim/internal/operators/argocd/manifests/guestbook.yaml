{{object "v1" "Service" "" "guestbook-ui"}}
spec:
  selector:
    app: guestbook-ui
  ports:
    - {port: 80, targetPort: 80}
---
{{object "apps/v1" "Deployment" "" "guestbook-ui"}}
spec:
  replicas: 1
  {{pods "app: guestbook-ui"}}
      containers:
        - name: guestbook-ui
          image: gcr.io/google-samples/gb-frontend:v5
