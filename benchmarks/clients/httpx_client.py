import bare
import harness

harness.run(bare.connect)
