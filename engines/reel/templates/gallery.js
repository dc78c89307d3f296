// One video plays at a time, and a transcript's times are buttons that seek.

addEventListener(
  "play",
  ({ target }) => {
    for (const video of document.querySelectorAll("video")) if (video !== target) video.pause();
  },
  true,
);

addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.start) return;
  const video = target.closest("article")?.querySelector("video");
  if (!video) return;
  video.currentTime = Math.max(0, Number(target.dataset.start) - 0.1);
  void video.play();
});
