"""Build the graph of senders and recipients, and rank its addresses (lesson 28)."""

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.graph import pagerank


def deliveries(messages: pd.DataFrame) -> pd.DataFrame:
    """Return a row (document, sender, recipient) for each recipient of each message.

    A mailing list's archive names no recipients, so a reply that has none counts as a delivery
    to the sender of its parent. Mail to oneself is excluded.
    """
    required_columns = {"document", "sender", "recipients", "message_id", "in_reply_to"}
    if not isinstance(messages, pd.DataFrame) or not required_columns <= set(messages.columns):
        raise ValueError("messages must be a table of messages. Pass the one from read_mail.")
    senders = dict(zip(messages["message_id"].tolist(), messages["sender"].tolist())) | {"": ""}
    recipients = [
        addresses or (senders.get(parent_id, ""),)
        for addresses, parent_id in zip(messages["recipients"], messages["in_reply_to"].tolist())
    ]
    edges = messages[["document", "sender"]].assign(recipient=recipients).explode("recipient")
    edges.attrs = {}
    sender, recipient = edges["sender"].to_numpy(object), edges["recipient"].to_numpy(object)
    edges = edges[(sender != "") & (recipient != "") & (sender != recipient)]
    return edges.astype(str).reset_index(drop=True)


def influence(edges: pd.DataFrame) -> pd.DataFrame:
    """Rank addresses by their number of distinct senders, in descending order.

    `edges` has a row for each delivery, with the columns `sender` and `recipient`.
    The result is indexed by address:

        influence    the fraction of all senders that wrote to this address
        sent         deliveries from it
        received     deliveries to it
        senders      distinct addresses that wrote to it
        recipients   distinct addresses that it wrote to
        pagerank     its PageRank, with each edge weighted by its number of deliveries

    Sending does not raise the score, and each sender counts once, so bulk mail has little effect.
    Addresses are compared in lower case. Self-loops and rows with a missing address are excluded.
    """
    addresses, counts = _count_deliveries(edges)
    adjacency = counts > 0
    sender_counts, recipient_counts = adjacency.sum(axis=0), adjacency.sum(axis=1)
    columns = {
        "influence": sender_counts / max(np.count_nonzero(recipient_counts), 1),
        "sent": counts.sum(axis=1),
        "received": counts.sum(axis=0),
        "senders": sender_counts,
        "recipients": recipient_counts,
        "pagerank": pagerank(counts) if counts.nnz else np.empty(0),
    }
    table = pd.DataFrame(columns, index=addresses.rename("address"))
    return table.sort_values(["influence", "received"], ascending=False, kind="stable")


def _count_deliveries(edges: pd.DataFrame) -> tuple[pd.Index, sparse.csr_array]:
    """Return the sorted addresses, and the matrix whose [i, j] counts deliveries from i to j."""
    if not isinstance(edges, pd.DataFrame) or not {"sender", "recipient"} <= set(edges.columns):
        raise ValueError("edges must be a DataFrame with the columns 'sender' and 'recipient'.")
    try:
        codes, spellings = pd.factorize(edges[["sender", "recipient"]].to_numpy(object).ravel())
    except TypeError:
        raise ValueError(
            "Each row of edges must hold one sender and one recipient. "
            "If the recipients are lists, use edges.explode('recipient')."
        ) from None
    normalized = [(s.strip().lower() or None) if isinstance(s, str) else s for s in spellings]
    ids, addresses = pd.factorize(pd.Index(normalized), sort=True)
    # `factorize` codes a missing value as -1, which selects the -1 appended here.
    pairs = np.append(ids, -1)[codes].reshape(-1, 2)
    sender, recipient = pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])].T
    shape = len(addresses), len(addresses)
    counts = sparse.csr_array((np.ones_like(sender), (sender, recipient)), shape=shape)
    connected = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1))
    return addresses[connected], counts[connected][:, connected]
