import asyncio
import sys

from launcher.client import AsyncLauncher


async def nag():
    while True:
        await asyncio.sleep(2)
        print("Go on, press it!")


async def main(url):
    async with AsyncLauncher.connect(url) as shooter:
        nagging = asyncio.create_task(nag())
        result = await shooter.hit(by="button")
        nagging.cancel()
        print(f"Cards thrown: {result.cards}")


asyncio.run(main(sys.argv[1]))
