import pandas as pd


def revenue(orders: list[tuple[int, float]]) -> float:
    table = pd.DataFrame(orders, columns=["quantity", "price"])
    return float((table.quantity * table.price).sum())
