# The workload of the CloudyGUI paper: 10,000 jobs that arrive evenly over a week.
# This rebuilds the paper's Tables 3 and 4 from it:
#   cloudtick forecast examples/forecasting/paper-workload.yaml --step 1h --model paper-xgboost,xgboost,lstm
jobs:
  generate: { jobs: 10000, tasksPerJob: 5, instancesPerTask: 5 }
