/**
 * Returns one element of a page of this UI. The server has escaped all recorded text in it.
 * @param {string} url
 * @param {string} elementID
 * @returns {Promise<HTMLElement>}
 */
export async function fetchElement(url, elementID) {
  const response = await fetch(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const element = page.getElementById(elementID);
  if (!response.ok || element === null) {
    throw new Error(`the response has status ${response.status} and no element #${elementID}`);
  }
  return element;
}
