"""The page that `hotpot app` serves. It asks and shows; the layers beneath do the work."""
