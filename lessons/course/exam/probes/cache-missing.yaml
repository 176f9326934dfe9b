apiVersion: web.example.com/v1
kind: Cache
metadata: {name: exam-probe}
spec: {megabytes: 16, minutes: 7}
