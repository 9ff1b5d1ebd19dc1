const articles = [...document.querySelectorAll("article")];
const links = [...document.querySelectorAll("nav a")];
const parentOf = (article) => document.getElementById(article.dataset.parent ?? "");

// Shows the branch through the entry in the address, as far as its newest descendant.
function showBranch() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  if (target.classList.contains("off")) {
    const below = new Set([target]); // Parents come before their children.
    for (const article of articles) if (below.has(parentOf(article))) below.add(article);
    const branch = new Set();
    for (let article = [...below].pop(); article; article = parentOf(article)) branch.add(article.id);
    for (const article of articles) article.classList.toggle("off", !branch.has(article.id));
    for (const link of links) link.classList.toggle("off", !branch.has(link.getAttribute("href").slice(1)));
  }
  for (const link of links) link.classList.toggle("chosen", link.hash === location.hash);
  target.scrollIntoView();
}

addEventListener("hashchange", showBranch);
showBranch();
document.querySelector("nav input").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const link of links) link.hidden = !link.textContent.toLowerCase().includes(wanted);
});
