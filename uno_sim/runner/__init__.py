"""Runs an experiment: cuts it into chunks, has workers play them, and stores the results.

options     the options that every command shares
preflight   prepares the strategies and house rules, and chooses the workers
other_decks finds a strategy that fits only the classic deck
compiling   compiles what the cache lacks, side by side
chunking    cuts the games into chunks
run         plays the missing chunks, stops early, or starts again without an entrant
guard       holds a folder's games against today's code, and finds who is random
corrections says which later correction may have changed an old folder's games
play        plays one variant or one chunk, under the watchdog
players     loads the strategies and house rules that it seats
progress    the progress bar, and what a run says as it starts
switch      compiles users' code, once a run is long enough to repay that
trial       holds that machine code against plain Python
"""
