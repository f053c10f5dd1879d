apiVersion: v2
name: groundswell
description: Predicts which hashtags will go viral from their first posts and the follower graph
type: application
version: 0.1.0
appVersion: 0.1.0
# Jobs rely on podFailurePolicy, which is stable from 1.31.
kubeVersion: ">=1.31.0-0"
annotations:
  licenses: Apache-2.0
