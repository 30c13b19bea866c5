"""Runs an experiment: cuts it into chunks, has workers play them, and stores the results.

options     the options that every command shares
preflight   prepares the strategies and house rules, and chooses the workers
refusals    finds a player that cannot play some variant's rules
compiling   compiles what the cache lacks, side by side
plan        cuts the games into chunks
run         plays the missing chunks, and starts again without a disqualified entrant
guard       checks that a folder's stored games still come out the same
stopping    ends a run early, at its precision or its verdict
chunks      plays one chunk, on a worker
play        plays one variant under the watchdog
players     loads the strategies and house rules that it seats
progress    the progress bar, and what a run says as it starts
switch      compiles users' code once that repays, and holds it against plain Python
"""
