"""Memory as Markdown pages in a git repository, and sync between machines through it.

    store ⇄ working tree ⇄ remote

`reading` and `writing` keep the left two in step, from what each page held when they last agreed.
`joining` merges two commits page by page. `syncing` runs them in an order that survives a kill.
"""
