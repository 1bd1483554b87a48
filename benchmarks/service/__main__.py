import argparse

from benchmarks.service import backlog, computing, crawls

BENCHMARKS = {
    "throughput": crawls.throughput,
    "two-workers": crawls.two_workers,
    "shared-limit": crawls.shared_limit,
    "long-job": crawls.long_job,
    "thousand-jobs": backlog.thousand_jobs,
    "through-the-service": computing.through_the_service,
    "algorithm-1-on-two": computing.algorithm_1_on_two_workers,
    "beside-computing": computing.crawl_beside_computing,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Each takes about a minute or less, and wants a quiet machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"unknown: {', '.join(unknown)}")
    for name in names or BENCHMARKS:
        print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
        for line in BENCHMARKS[name]():
            print(f"    {line}", flush=True)
