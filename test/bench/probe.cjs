// Preloaded into a measured process. Reports its CPU and memory on descriptor 3, at exit and on SIGUSR2.
const { writeSync } = require('node:fs');

function report() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usage = {
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    peakMiB: maxRSS / 1024,
    nowMiB: process.memoryUsage.rss() / 2 ** 20,
  };
  writeSync(3, `${JSON.stringify(usage)}\n`);
}
process.on('exit', report).on('SIGUSR2', report);
