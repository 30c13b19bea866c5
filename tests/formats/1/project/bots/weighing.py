def weight(card):
    return -card.points
