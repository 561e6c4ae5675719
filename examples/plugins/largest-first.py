# The twin of largest-first.js. Try:
#   cloudtick run examples/shop.yaml --plugin examples/plugins/largest-first.py --set scheduler.policy=largest-first
from cloudtick import scheduler


@scheduler
def largest_first(waiting, cluster, *, depth=100):
    """Of the oldest tasks, starts those that fit, the widest first."""
    while True:
        widest_first = sorted(waiting[:depth], key=lambda task: -task.cpu_millis)
        started = [task for task in widest_first if cluster.try_start(task)]
        if not started:
            return
        for task in started:
            waiting.remove(task)
