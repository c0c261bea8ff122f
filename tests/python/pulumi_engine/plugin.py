"""conda-forge has Pulumi's engine without its plugins. These stand in for them, and reach no cloud."""

import asyncio
import runpy
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import grpc
import pulumi
from google.protobuf.empty_pb2 import Empty
from pulumi.runtime import proto
from pulumi.runtime.proto import language_pb2_grpc, provider_pb2_grpc


class Language(language_pb2_grpc.LanguageRuntimeServicer):
    """Runs the project's __main__.py on the real SDK."""

    def GetPluginInfo(self, request, context):  # noqa: N802
        return proto.PluginInfo()

    def GetRequiredPlugins(self, request, context):  # noqa: N802
        return proto.GetRequiredPluginsResponse()

    def Run(self, request, context):  # noqa: N802
        async def run():
            settings = pulumi.runtime.Settings(
                project=request.project,
                stack=request.stack,
                monitor=request.monitor_address,
                dry_run=request.dryRun,
            )
            pulumi.runtime.configure(settings)
            await pulumi.runtime.run_in_stack(lambda: runpy.run_path(f"{request.pwd}/__main__.py"))

        try:
            asyncio.run(run())
        except Exception:
            return proto.RunResponse(error=traceback.format_exc())
        return proto.RunResponse()


class Provider(provider_pb2_grpc.ResourceProviderServicer):
    """Accepts any resource. Its outputs are its inputs, and a change to `nodeConfig` replaces it."""

    def GetPluginInfo(self, request, context):  # noqa: N802
        return proto.PluginInfo(version="1.0.0")

    def Configure(self, request, context):  # noqa: N802
        return proto.ConfigureResponse(acceptSecrets=True)

    def Check(self, request, context):  # noqa: N802
        return proto.CheckResponse(inputs=request.news)

    def Diff(self, request, context):  # noqa: N802
        old, new = request.olds.fields, request.news.fields
        if old.get("nodeConfig") == new.get("nodeConfig"):
            return proto.DiffResponse()
        return proto.DiffResponse(changes=proto.DiffResponse.DIFF_SOME, replaces=["nodeConfig"])

    def Create(self, request, context):  # noqa: N802
        return proto.CreateResponse(id=request.urn.rpartition("::")[2] + "-id", properties=request.properties)

    def Update(self, request, context):  # noqa: N802
        return proto.UpdateResponse(properties=request.news)

    def Delete(self, request, context):  # noqa: N802
        return Empty()


if __name__ == "__main__":
    server = grpc.server(ThreadPoolExecutor(4))
    if sys.argv[1] == "language":
        language_pb2_grpc.add_LanguageRuntimeServicer_to_server(Language(), server)
    else:
        provider_pb2_grpc.add_ResourceProviderServicer_to_server(Provider(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    server.wait_for_termination(timeout=600)  # The engine ends it long before.
