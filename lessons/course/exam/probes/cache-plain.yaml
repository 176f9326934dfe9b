apiVersion: web.example.com/v1
kind: Cache
metadata: {name: exam-probe}
spec: {origin: shop, megabytes: 128}
