apiVersion: jobs.example.com/v1
kind: Queue
metadata: {name: exam-probe}
spec: {team: billing, workers: 4}
