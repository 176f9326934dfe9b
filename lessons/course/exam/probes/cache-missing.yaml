apiVersion: web.example.com/v1
kind: Cache
metadata: {name: exam-probe}
spec: {megabytes: 128, minutes: 7}
