def serve(db: str | None, project: str | None) -> int:
    raise NotImplementedError
