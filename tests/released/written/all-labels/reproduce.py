# Run it in this folder, or use the command:
# workbench train corpus.zip --rules used.rules --split split.csv --out again --set kernel=linear --set loss=logistic
import workbench as wb

corpus = wb.load("corpus.zip")
run = wb.train(corpus, rules="used.rules", split="split.csv", kernel="linear", loss="logistic")
print(run.metrics["micro_f1"])
