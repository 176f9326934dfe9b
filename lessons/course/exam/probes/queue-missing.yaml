apiVersion: jobs.example.com/v1
kind: Queue
metadata: {name: exam-probe}
spec: {workers: 1, retries: 7}
